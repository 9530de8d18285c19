"""Loading settings."""

from pathlib import Path

import pytest
from pydantic import BaseModel

from ioihsmm.errors import InputError
from ioihsmm.settings.load import load_settings, sections

ROOT = Path(__file__).parents[2]


def test_every_setting_is_described():
    for path, section in sections():
        assert section.__doc__, path
        for name, field in section.model_fields.items():
            assert field.description or isinstance(field.default, BaseModel), (path, name)


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/**/*.yaml")), ids=lambda path: path.name)
def test_shipped_configurations_load_and_survive_being_recorded(path):
    settings = load_settings(path)
    assert load_settings(settings.model_dump(mode="json")) == settings


def test_names_stay_as_written(save):
    text = "\ufeffdata:\r\n  subjects: [007, 010, no, 1.10, 2019-08-06, 1e3, 12:30, 7]\r\n"
    subjects = load_settings(save(text, "c.yaml")).data.subjects
    assert subjects == ("007", "010", "no", "1.10", "2019-08-06", "1e3", "12:30", "7")


def test_numbers_and_truth_values_as_people_type_them(save):
    text = "model: {drift_variance: 4e-2, infer_drift: yes}\nsampler:\n  sweeps: 10_000\ndata:\n"
    settings = load_settings(save(text, "c.yaml"))
    assert (settings.model.drift_variance, settings.model.infer_drift) == (0.04, True)
    assert settings.sampler.sweeps == 10_000


def test_overrides_keep_their_neighbours():
    settings = load_settings({"sampler": {"chains": 2, "sweeps": 50}}, {"sampler": {"sweeps": 70}})
    assert (settings.sampler.chains, settings.sampler.sweeps) == (2, 70)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sampler: {chain: 2}", "sampler.chain: unknown setting. The nearest is sampler.chains"),
        ("full_strength: 100", "nearest is data.full_strength"),
        ("sampler.chains: 2", "written as nested keys"),
        ("sampler: {chains: many}", "sampler.chains: expected .*integer.*'many'"),
        ("sampler: 4", r"sampler: expected keys \(chains"),
        ("model: {labels: 1000}", "model.labels: expected .*64"),
        ("model: {drift_variance: .nan}", "model.drift_variance"),
        ("seed: 1\nseed: 2", "occurs twice"),
        ("data:\n\tsubjects: a", "not valid YAML"),
        ("data:\n  table: *.csv", "in quotes"),
        ("- a", "key: value"),
        ("data: {choice: {left: 1, right: 1.0}}", "more than one meaning"),
        ("data: {choice: {left: 1}}", "both left and right"),
        ("data: {encoding: klingon}", "data.encoding"),
        ("regressors: {use: [bias, bias]}", "listed twice"),
        ("regressors: {use: [reward]}", "give away"),
    ],
)
def test_mistakes(text, message, save):
    with pytest.raises(InputError, match=message):
        load_settings(save(text, "c.yaml"))


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="Cannot read the configuration"):
        load_settings(tmp_path / "c.yaml")
