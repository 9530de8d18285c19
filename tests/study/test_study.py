"""A whole study, and what runs again after a change. They share one run, so they share a file."""

import json
import os
import re
import shutil
from collections import Counter
from html import escape, unescape
from urllib.parse import unquote

import pytest
from pandas.testing import assert_frame_equal

import ioihsmm
from ioihsmm.store.kept import clear_kept, describe_kept
from ioihsmm.store.kinds import PARTS
from ioihsmm.study.display import closing_lines
from ioihsmm.study.launch import launch
from ioihsmm.support.files import folder_name, read_table, write_table

pytestmark = pytest.mark.filterwarnings("ignore:.*'lab' is not compared")
SAMPLING = {"chain", "fit", "score", "score_ablations", "recover_case", "recover_replay", "power"}


def test_each_animal_and_chain_is_a_job(finished):
    assert (finished.first_jobs["chain"], finished.first_jobs["fit"]) == (4, 2)


def test_a_run_says_each_thing_once_and_leaves_the_rest_to_a_log(finished):
    lines = [line for line in finished.said.splitlines() if " jobs done" not in line]
    assert len(lines) == len(set(lines)) < 15, finished.said
    for part in ("007: NOT converged", "idle is not fitted", "'lab' is not compared"):
        assert sum(part in line for line in lines) == 1, part
    assert f"The report is {finished.out / 'report.html'}" in lines


def test_a_listing_is_followed_by_nothing(moved):
    assert moved.run("--rulegraph").rstrip().count("Fitted") == 0


def test_under_paper_the_advice_to_leave_it_comes_once_and_first(lab):
    lab.configure(model={"preset": "paper"})
    lines = [
        line for line in lab.run("fits/007/trials.csv").splitlines() if " jobs done" not in line
    ]
    assert [n for n, line in enumerate(lines) if "--preset flexible" in line] == [0]


def test_every_analysis_has_a_record_tables_and_a_captioned_figure(finished):
    page = unescape((finished.out / "report.html").read_text())
    for part in PARTS:
        record = json.loads((finished.out / part / "provenance.json").read_text())
        assert record["format_version"] == 2 and record["settings"]["sampler"]["max_sweeps"] == 60
        assert record["tables"] and record["figures"]
        assert all((finished.out / part / f"{name}.csv").exists() for name in record["tables"])
        for name in record["figures"]:
            assert (finished.out / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
            caption = (finished.out / "figures" / f"{name}.txt").read_text()
            assert len(caption) > 20 and caption in page


def test_an_animal_without_a_fit_is_listed_with_its_reason(finished):
    subjects = read_table(finished.out / "population" / "subjects.csv").set_index("subject")
    assert set(subjects.index) == {"007", finished.ODD, "idle"}
    assert subjects["reason"].dropna().index.tolist() == ["idle"]
    assert subjects.loc["idle", "reason"] in unescape((finished.out / "report.html").read_text())
    scores = read_table(finished.out / "crossval" / "scores.csv")
    assert scores.groupby("subject")["model"].nunique().to_dict() == {"007": 6, finished.ODD: 6}


def test_each_animal_and_the_groups_are_judged_under_another_prior(finished):
    findings = read_table(finished.out / "sensitivity/findings.csv").query("prior == 'paper'")
    assert findings.groupby("subject").size().to_dict() == {"007": 5, finished.ODD: 5}
    assert (findings["finding"] == "group_test").any()


def test_a_name_stays_text(finished):
    assert ioihsmm.load(finished.out / "fits" / folder_name(finished.ODD)).subject == finished.ODD
    assert not list(finished.folder.rglob("x"))
    page = (finished.out / "report.html").read_text()
    assert "<b>" not in page and escape("../<b>") in page


def test_the_report_is_honest_and_needs_no_other_file(finished):
    page = (finished.out / "report.html").read_text()
    assert re.search(r"have not converged on [^.]*the states \(2 of 2\)", page)
    assert unescape(page).count("column 'lab' is not compared") == 1
    assert "These data are simulated" not in page
    assert all(source.startswith("data:") for source in re.findall(r' src="(.*?)"', page))
    for link in re.findall(r' href="(.*?)"', page):
        assert f'id="{link[1:]}"' in page or (finished.out / unquote(link)).is_file(), link


@pytest.mark.filterwarnings("ignore:.*NOT converged")
def test_the_workflow_gives_the_result_of_fit(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(finished.folder)
    fit = ioihsmm.fit(finished.read().query("subject == '007'"), finished.config, progress=False)
    fit.save(tmp_path)
    for name in ("trials.csv", "states.csv"):
        assert (tmp_path / name).read_bytes() == (finished.out / "fits/007" / name).read_bytes()


def test_a_second_run_does_nothing_even_after_a_move_or_a_touch(moved):
    for path in [*sorted(moved.out.rglob("*"), reverse=True), moved.table]:
        os.utime(path)
    assert "Nothing to be done" in moved.run()


def test_a_job_that_ends_before_a_fit_that_it_does_not_need_stays_current(moved):
    moved.configure(figures={"subject": "007"}, validation={"recovery": {"replay": False}})
    keys = [moved.study().key(kind) for kind in ("figures", "recovery", "population")]
    shutil.rmtree(moved.out / "fits" / folder_name(moved.ODD))
    study = moved.study()
    assert [study.key("figures"), study.key("recovery")] == keys[:2]
    assert study.key("population") != keys[2]


def test_a_new_animal_refits_no_other(moved):
    fits = moved.stamps("fits/*/*.[cn]*")
    moved.write(moved.trials("new", 3), moved.read())
    moved.configure(analysis={"groups": {"table": None}})
    assert moved.make("describe", "score") == Counter(["cohort", "fit", "describe", "score"])
    assert fits.items() < moved.stamps("fits/*/*").items()
    assert not (moved.out / "report.html").exists()  # it would lack the new animal
    assert not (moved.out / "population" / "subjects.csv").exists()


def test_a_setting_of_a_figure_or_an_analysis_samples_nothing(moved):
    moved.configure(figures={"session": "day2"}, analysis={"stage_share": 0.6})
    jobs = moved.jobs("--dry-run")
    assert {"figures", "population", "report"} <= jobs.keys() and not SAMPLING & jobs.keys()
    assert moved.make("figures") == {"cohort": 1, "figures": 1}
    assert set(read_table(moved.out / "figures" / "figure2.csv")["session"]) == {"day2"}


@pytest.mark.parametrize("target", ["population", "fits/007/trials.csv"])
def test_no_target_is_taken_for_current_after_a_change_of_the_table(moved, target):
    table = moved.read()
    table.loc[0, "stimulus"] *= -1
    moved.write(table)
    assert moved.jobs("--dry-run", target)["fit"] == 1


def test_a_changed_table_leaves_no_old_fit_even_if_it_looks_older(moved):
    table, written = moved.read(), moved.table.stat().st_mtime
    table.loc[0, "stimulus"] *= -1
    moved.write(table)
    os.utime(moved.table, (written - 100, written - 100))
    moved.make("cohort")
    assert [path.name for path in (moved.out / "fits").iterdir()] == [folder_name(moved.ODD)]
    assert ioihsmm.load(moved.out / "work" / "superseded" / "007").subject == "007"
    assert not list(moved.out.glob("figures/figure*"))


def test_a_changed_model_leaves_no_old_fit_even_without_snakemakes_records(moved):
    shutil.rmtree(moved.out / ".snakemake")
    moved.configure(model={"drift_variance": 0.1})
    jobs = moved.jobs("--dry-run")
    assert (jobs["fit"], jobs["score"], jobs["recover_case"]) == (2, 2, 1)
    moved.make("cohort")
    assert not list(moved.out.glob("fits/*"))


def test_a_run_ends_with_every_fitted_animal_whatever_its_name(finished):
    lines = finished.said.splitlines()
    assert "Fitted 2 animals." in lines
    (states,) = (line for line in lines if line.startswith("NOT converged on the states:"))
    assert "007" in states and finished.ODD in states and "idle" not in states


def test_a_run_ends_on_the_verdicts_of_the_report(moved):
    path = moved.out / "population" / "subjects.csv"
    subjects = read_table(path)
    write_table(subjects.assign(converged_stages=subjects["subject"] == moved.ODD), path)
    assert "NOT converged on the stages: '007'." in closing_lines(moved.study())


def test_a_larger_budget_extends_the_chains_and_the_earlier_fit_comes_back(moved):
    fit = "fits/007/trials.csv"
    short, chains = (moved.out / fit).read_bytes(), moved.stamps("work/chains/007/*/*")
    moved.configure(sampler={"max_sweeps": 100})
    moved.make("fit")
    assert chains.items() < moved.stamps("work/chains/007/*/*").items()
    with pytest.warns(ioihsmm.ConvergenceWarning):
        fresh = ioihsmm.fit(moved.table, moved.config, subject="007", progress=False)
    longer = ioihsmm.load(moved.out / "fits/007")
    assert longer.diagnostics["sweeps"] == 100 and longer.trials.equals(fresh.trials)
    assert "an earlier fit of 007: 60 sweeps" in describe_kept(moved.out)

    shutil.rmtree(moved.out / "work/chains")
    moved.configure(sampler={"max_sweeps": 60})
    moved.make("fit")
    assert (moved.out / fit).read_bytes() == short and not (moved.out / "work/chains").exists()
    assert "an earlier fit of 007: 100 sweeps" in describe_kept(moved.out)
    clear_kept(moved.out, everything=True)
    assert describe_kept(moved.out).startswith("Nothing") and (moved.out / fit).exists()


def test_a_larger_budget_leaves_a_converged_animal_alone(lab):
    lab.configure(sampler={"min_ess": 1e-3, "max_rhat": 1e6, "findings": "states"})
    lab.make("fit")
    lab.configure(sampler={"max_sweeps": 1000})
    assert lab.make("fit") == {"cohort": 1}


def test_the_demonstration_does_not_replace_a_study(moved):
    before = moved.stamps("**/*")
    with pytest.raises(ioihsmm.InputError, match=r"study of .*my trials\.csv"):
        launch(moved.out, None, {})
    assert moved.stamps("**/*") == before


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("fits/007/posterior.nc", lambda whole: bytes(len(whole))),
        ("fits/007/trials.csv", lambda whole: whole[:500]),
        ("fits/007/provenance.json", lambda whole: b""),
        ("cohort/trials/007.parquet", lambda whole: whole[:500]),
        ("population/subjects.csv", lambda whole: whole[:100]),
        ("population/subjects.csv", lambda whole: whole.replace(b",", b";").replace(b".", b",")),
    ],
    ids=["zeroed", "cut", "emptied", "trials", "subjects", "excel"],
)
def test_a_damaged_file_is_named_kept_and_made_again_without_sampling(moved, name, damage):
    path, sampled = moved.out / name, moved.stamps("work/c[ah][ci]*/**/*.*")
    path.write_bytes(damaged := damage(whole := path.read_bytes()))
    with pytest.warns(ioihsmm.InputWarning, match=f"{name} has changed"):
        moved.make("population", "recovery")
    assert path.with_name(f"{path.name}.changed").read_bytes() == damaged
    assert path.read_bytes() == whole or json.loads(path.read_bytes())["subject"] == "007"
    assert moved.stamps("work/c[ah][ci]*/**/*.*") == sampled


def test_the_command_mends_a_report_that_was_cut_short(moved):
    (page := moved.out / "report.html").write_bytes(page.read_bytes()[:5000])
    assert moved.jobs() == {"cohort": 1, "report": 1, "all": 1}
    assert f"{page} has changed" in moved.said and page.read_text().rstrip().endswith("</html>")


def test_making_one_part_leaves_nothing_of_the_old_thresholds(moved):
    before = ioihsmm.load(moved.out / "fits/007").curves
    moved.configure(analysis={"easy_strength": 0.2})
    moved.make("population")
    assert not (moved.out / "report.html").exists()
    assert not (moved.out / "fits/007/curves.csv").exists()
    assert moved.make("describe") == {"describe": 2}
    curves = ioihsmm.load(moved.out / "fits/007").curves
    assert_frame_equal(curves, read_table(moved.out / "fits/007/curves.csv"), check_dtype=False)
    assert not curves.equals(before)


def test_a_fit_follows_recoded_choices_without_being_made_again(lab):
    table, later = lab.read(), lab.trials("007", 5).assign(session="day20", trial=range(240))
    predicted = []
    for left, right in ((0, 1), (1, 0)):
        codes = {"choice": {"left": left, "right": right}}
        lab.write(table.replace(codes))
        lab.configure(data=codes)
        ran = lab.make("fit")
        predicted.append(ioihsmm.load(lab.out / "fits/007").predict(later.replace(codes)))
    assert ran == {"cohort": 1} and predicted[0].equals(predicted[1])


def test_a_variant_is_scored_again_when_its_regressors_no_longer_follow_its_preset(lab):
    lab.configure(validation={"crossval": {"variants": {"old": {"model": {"preset": "paper"}}}}})
    before = lab.study().key("score", "007")
    lab.configure(regressors={"use": lab.study().settings.regressors.use})
    assert lab.study().key("score", "007") != before


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("folder", ["", "fits"])
def test_a_studys_folder_opens_as_its_population(moved, folder):
    moved.configure(analysis={"easy_strength": 0.2})
    moved.make("population")
    (moved.out / "fits" / "plots").mkdir()
    tables = ioihsmm.Population(moved.out / folder).tables
    assert list(tables) == moved.study().contents("population")["tables"]
    for name in ("subjects", "curves"):
        write_table(tables[name], path := moved.folder / "again.csv")
        assert path.read_bytes() == (moved.out / "population" / f"{name}.csv").read_bytes()


def test_a_population_names_its_studys_damaged_list_of_animals(moved):
    (moved.out / "cohort/animals.json").write_text("")
    with pytest.raises(ioihsmm.InputError, match=r"animals\.json is damaged"):
        ioihsmm.Population(moved.out)


def test_a_copy_without_hidden_files_is_made_whole_without_sampling(moved):
    for folder in list(moved.out.glob("**/.ioihsmm")):
        shutil.rmtree(folder)
    chains = moved.stamps("work/chains/*/*/*")
    moved.make("population", "export")
    assert moved.stamps("work/chains/*/*/*") == chains and not list(moved.out.rglob("*.changed"))


def test_a_fit_that_a_user_saved_among_the_studys_stays(moved, small_fit):
    ioihsmm.Fit(small_fit).save(moved.out / "fits" / "extra")
    assert not moved.make()


def test_results_do_not_hide_the_tables_in_their_folder(lab):
    lab.out.mkdir()
    lab.table.rename(lab.out / "007.csv")
    lab.configure(data={"table": "."})
    with pytest.raises(ioihsmm.InputError, match=r"would hide .*007\.csv"):
        lab.make()
    with pytest.raises(ioihsmm.InputError, match=r"would hide .*007\.csv"):
        ioihsmm.crossvalidate(".", out=lab.out)
    (lab.out / "raw").mkdir()
    shutil.copy(lab.out / "007.csv", lab.out / "raw")
    for harmless in ("007.csv", "*.csv", "raw"):
        lab.configure(data={"table": f"{lab.out.name}/{harmless}"})
        lab.make("cohort")
        assert lab.study().is_current("cohort") and list(lab.study().roster.fitted) == ["007"]


def test_a_users_files_within_a_study_stay_where_they_are(moved):
    mine = [moved.out / name for name in ("fits/007/notes.txt", "fits/007/overview.pdf")]
    mine += [moved.out / name for name in ("figures/mine.png", "population/mine.csv")]
    for path in mine:
        path.write_text("mine")
    moved.configure(seed=1)
    moved.make("cohort")
    clear_kept(moved.out, everything=True)
    assert not (moved.out / "fits/007/posterior.nc").exists()
    assert all(path.read_text() == "mine" for path in mine)

    (figure := moved.out / "figures/figure1.png").write_text("mine")
    with pytest.raises(ioihsmm.InputError, match=f"would overwrite {figure}"):
        launch(moved.out, moved.config, {})
    assert figure.read_text() == "mine"
