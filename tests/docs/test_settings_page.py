"""The page of settings is the one that their definitions give."""

from pathlib import Path

from ioihsmm.settings.reference import reference

PAGE = "docs/reference/settings.md"


def test_the_page_is_current():
    page = (Path(__file__).parents[2] / PAGE).read_text(encoding="utf-8")
    assert page == reference(), f"run: python -m ioihsmm.settings.reference > {PAGE}"


def test_an_entry_has_its_default_and_the_choices_that_its_text_omits():
    entries = {line.split("`")[1]: line for line in reference().splitlines() if line[:2] == "- "}
    assert entries["positive: right"].endswith("Choices: `right`, `left`.")
    assert "Choices" not in entries["preset: flexible"]
    assert {"labels: 15", "shapes: [1, 2, 4]", "sweeps"} <= entries.keys()
