"""`report.html`: what was found, verdicts, figures, methods and settings, in one file."""

import base64
import io
import json
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml
from PIL import Image

from .. import __version__
from ..analysis.methods import REFERENCES, methods
from ..analysis.phrases import named, with_interval
from ..analysis.questions import analyses
from ..analysis.verdicts import FINDINGS, verdict_column
from ..posterior.verdict import FINDING_NAMES, verdict
from ..store.kinds import PARTS
from ..store.provenance import provenance
from ..support.files import read_table, write_text
from ..support.wording import counted
from .study import BUNDLE, Job, Study

PIXELS_PER_INCH = 130
"""The size at which figures are shown."""


def report(job: Job) -> None:
    """Write the page."""
    study, paths, roster = job.study, job.study.paths, job.study.roster
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(BUNDLE / "workflow" / "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "counted": counted,
        "link": lambda p: p.relative_to(paths.root).as_posix(),
    }
    environment.globals["embedded"] = _embedded
    record = provenance(study.settings, roster.input_hash)
    warnings = [text for name in study.parts for text in study.contents(name)["warnings"]]
    tables = {
        name: read_table(paths.table("population", name))
        for name in study.contents("population")["tables"]
    }
    page = environment.get_template("report.html").render(
        version=__version__,
        record=record,
        roster=roster,
        warnings=list(dict.fromkeys(roster.warnings + warnings)),
        preset=study.settings.model.name,
        questions=_questions(tables, _part(study, "population")["figures"]),
        left_out=tables["summary"].query("left_out")["text"].tolist(),
        convergence=tables["summary"]["text"].iloc[-1],
        group_means=_group_means(tables),
        findings=FINDING_NAMES,
        animals=_animals(study, tables),
        methods=methods(tables, study.settings),
        references=REFERENCES,
        parts=[_part(study, name) for name in study.parts],
        changed=_yaml(study.settings.model_dump(mode="json", exclude_defaults=True)),
        settings=_yaml(record["settings"]),
    )
    write_text(page, job.out / paths.report.name)


def _questions(tables: dict[str, pd.DataFrame], figures: list[dict]) -> list[dict[str, Any]]:
    """Each analysis that has something to say: its question, its sentences and its figures."""
    return [
        {
            "id": topic,
            "title": analysis.question,
            "sentences": sentences.to_dict("records"),
            "withheld": sentences["unconverged_animals"].all(),
            "figures": [figure for figure in figures if figure["id"] in analysis.figures],
        }
        for topic, sentences in tables["summary"].query("not left_out").groupby("topic", sort=False)
        if (analysis := analyses().get(str(topic)))
    ]


def _group_means(tables: dict[str, pd.DataFrame]) -> dict[Any, pd.DataFrame]:
    """For each grouping, a row per group and a column per measure that has converged."""
    if "group_means" not in tables:
        return {}
    means = tables["group_means"].query("finding_converged")
    horizons = [f", within the first {last:,.0f}" * (last > 0) for last in means["horizon"]]
    texts = [with_interval(*row) for row in means[["mean", "ci_low", "ci_high"]].to_numpy()]
    means = means.assign(
        text=texts, measure=[*map(str.__add__, map(named, means["measure"]), horizons)]
    )
    return {
        grouping: rows.pivot_table("text", "group", "measure", aggfunc="first", sort=False).fillna(
            ""
        )
        for grouping, rows in means.groupby("grouping", sort=False)
    }


def _animals(study: Study, tables: dict[str, pd.DataFrame]) -> list[dict[str, Any]]:
    """What the page says of each fitted animal."""
    paths, subjects = study.paths, tables["subjects"].set_index("subject")
    animals = []
    for name, member in study.roster.fitted.items():
        diagnostics = json.loads((paths.fit(name) / "diagnostics.json").read_bytes())
        checks = read_table(paths.checks(name) / "checks.csv")
        row = subjects.loc[member.subject].dropna()
        stages = row.filter(regex=r"^stage_\d_sessions$")
        animals.append(
            {
                "member": member,
                "diagnostics": diagnostics,
                "verdict": verdict(diagnostics),
                "converged": {finding: row.get(verdict_column(finding)) for finding in FINDINGS},
                "states": f"{row['states']:.1f}",
                "switch_share": f"{row['switch_share']:.0%}",
                "stages": [f"{sessions:.1f}" for sessions in stages],
                "flagged": checks.loc[checks["flagged"], "session"].nunique(),
                "fit": paths.fit(name),
                "checks": paths.checks(name),
                "export": paths.export(name) if "neural" in study.parts else None,
            }
        )
    return animals


def _part(study: Study, name: str) -> dict[str, Any]:
    paths, names = study.paths, study.contents(name)
    tables = {table: paths.table(name, table) for table in names["tables"]}
    left_out = read_table(tables["left_out"])["reason"].tolist() if "left_out" in tables else []
    figures = [
        {
            "id": figure,
            "name": Path(figure).name.replace("figure", "figure ").replace("_", " ").capitalize(),
            "png": paths.figure(figure, ".png"),
            "pdf": paths.figure(figure, ".pdf"),
            "caption": paths.figure(figure, ".txt").read_text(encoding="utf-8"),
        }
        for figure in names["figures"]
    ]
    title = PARTS[name].title
    return {"id": name, "title": title, "tables": tables, "figures": figures, "left_out": left_out}


def _embedded(png: Path) -> dict[str, Any]:
    """The attributes of an <img> that holds the figure itself, in 256 colours to keep it small."""
    buffer = io.BytesIO()
    with Image.open(png) as image:
        scale = PIXELS_PER_INCH / image.info["dpi"][0]
        width, height = (round(side * scale) for side in image.size)
        image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(buffer, "png")
    source = "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
    return {"src": source, "width": width, "height": height}


def _yaml(settings: dict[str, Any]) -> str:
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
