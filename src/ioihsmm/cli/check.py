"""`ioihsmm check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError
from .options import Config, Table

Choose = Annotated[
    int | None,
    typer.Option(
        "--choose",
        metavar="NUMBER",
        min=1,
        help="Add this answer to the table's question to --config, which is made if it is new.",
    ),
]


def check(table: Table, config: Config = None, choose: Choose = None) -> None:
    """Show what was understood of a table, and warn of likely mistakes. Fits nothing."""
    from ..api.checks import check_animals
    from ..data.read import read
    from ..data.report import describe_table
    from ..settings.load import load_settings

    if choose is not None:
        if config is None:
            raise InputError("--choose saves an answer in a configuration: name one with --config.")
        _save(_answer(table, config.expanduser(), choose), config.expanduser())
        print(f"Answer {choose} is saved. From now on, give --config {config}\n")
    settings = load_settings(config)
    reading = read(table, settings)
    if reading.animals:
        print(describe_table(reading.layouts, reading.animals, settings), flush=True)
        check_animals(reading.animals, settings)
    reading.refuse_unfittable()


def _answer(table: str, config: Path, number: int) -> dict[str, Any]:
    from ..data.questions import Question
    from ..data.read import read
    from ..settings.load import load_settings

    try:
        read(table, load_settings(config if config.exists() else None))
    except Question as question:
        if number > len(question.answers):
            raise InputError(f"There is no answer {number}.\n{question}") from None
        return question.answers[number - 1]
    raise InputError(f"{table} is read without a question, so there is nothing to choose.")


def _save(answer: dict[str, Any], config: Path) -> None:
    """The user's comments, order and spelling stay."""
    from ruamel.yaml import YAML

    from ..support.files import atomic

    def lay_over(old: Any, new: Any) -> Any:
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return new
        old.update({key: lay_over(old.get(key), value) for key, value in new.items()})
        return old

    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 10_000
    content = yaml.load(config) if config.exists() else None
    comments = config.read_bytes() + b"\n" if content is None and config.exists() else b""
    with atomic(config.resolve()) as temporary, temporary.open("wb") as file:
        file.write(comments)
        yaml.dump(lay_over(content, answer), file)
