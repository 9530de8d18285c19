"""`report.html`: verdicts, figures with their captions, and settings, in one file."""

import base64
import io
import json
from pathlib import Path
from typing import Any

import jinja2
import yaml
from PIL import Image

from .. import __version__
from ..posterior.verdict import verdict
from ..results.provenance import provenance
from ..support.files import atomic, read_table, write_json
from ..support.wording import counted, listed
from .configuration import BUNDLE
from .layout import CONVERGED, PARTS
from .parts import contents
from .study import Study

PIXELS_PER_INCH = 130
"""The size at which figures are shown."""


def report(study: Study) -> None:
    """Write the page, and the record of the whole folder."""
    paths, roster = study.paths, study.roster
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
    warnings = [text for name in study.parts for text in contents(paths, name)["warnings"]]
    animals = _animals(study)
    page = environment.get_template("report.html").render(
        version=__version__,
        record=record,
        roster=roster,
        warnings=list(dict.fromkeys(roster.warnings + warnings)),
        animals=animals,
        parts=[_part(study, name) for name in study.parts],
        converged=_part(study, CONVERGED),
        changed=_yaml(study.settings.model_dump(mode="json", exclude_defaults=True)),
        settings=_yaml(record["settings"]),
    )
    write_json(record, paths.record("."))
    with atomic(paths.report) as temporary:
        temporary.write_text(page, encoding="utf-8")

    doubtful = [each["member"].subject for each in animals if not each["diagnostics"]["converged"]]
    print(f"Fitted {counted(len(animals), 'animal')}{' (simulated)' * roster.simulated}.")
    if doubtful:
        print(f"NOT converged: {listed(doubtful)}.")
    if roster.unfitted:
        print(f"Not fitted: {listed([member.subject for member in roster.unfitted])}.")
    print(f"The report is {paths.report.resolve()}")


def _animals(study: Study) -> list[dict[str, Any]]:
    """What the page says of each fitted animal."""
    paths = study.paths
    subjects = read_table(paths.table("population", "subjects")).set_index("subject")
    animals = []
    for name, member in study.roster.fitted.items():
        diagnostics = json.loads((paths.fit(name) / "diagnostics.json").read_bytes())
        checks = read_table(paths.checks(name) / "checks.csv")
        stages = [subjects.loc[member.subject, f"stage_{k}_sessions"] for k in (1, 2, 3)]
        animals.append(
            {
                "member": member,
                "diagnostics": diagnostics,
                "verdict": verdict(diagnostics),
                "stages": [int(sessions) for sessions in stages],
                "flagged": checks.loc[checks["flagged"], "session"].nunique(),
                "fit": paths.fit(name),
                "checks": paths.checks(name),
                "export": paths.export(name) if "neural" in study.parts else None,
            }
        )
    return animals


def _part(study: Study, name: str) -> dict[str, Any]:
    paths, names = study.paths, contents(study.paths, name)
    tables = {table: paths.table(name, table) for table in names["tables"]}
    left_out = read_table(tables["left_out"])["reason"].tolist() if "left_out" in tables else []
    figures = [
        {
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
