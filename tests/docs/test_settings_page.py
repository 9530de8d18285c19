"""The page of settings is the one that their definitions give."""

from pathlib import Path

from ioihsmm.settings.reference import reference

PAGE = "docs/reference/settings.md"


def test_the_page_is_current():
    page = (Path(__file__).parents[2] / PAGE).read_text(encoding="utf-8")
    assert page == reference(), f"run: python -m ioihsmm.settings.reference > {PAGE}"
