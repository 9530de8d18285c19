"""The manual's pages, and a reader who tries their examples."""

import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

from docs import quick
from ioihsmm.settings.load import load_settings

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md"))]
NOT_RUN = {"console", "csv", "text"}
"""The fences for what cannot run in a test, such as installing, and for what is no code."""


def blocks(text):
    """The language and the content of each fenced block."""
    found = re.findall(r"^( *)```(.*)\n((?s:.*?))^\1```$", text, re.MULTILINE)
    return [(language, textwrap.dedent(content)) for _, language, content in found]


def follow(text):
    """Do a page's examples in the working directory. Gives its Python names, and sh's output."""
    names, printed = {}, ""
    for language, content in blocks(text):
        if language == "python":
            with quick.quick_settings():
                exec(content, names)
        elif language == "sh":
            printed += _shell(content)
        elif language == "yaml":
            named = re.match(r"# (\S+\.yaml)\n", content)
            path = Path(named[1] if named else "unnamed.yaml")
            path.write_text(content, encoding="utf-8")
            load_settings(path)
        else:
            assert language in NOT_RUN, f"say what this block is:\n{content}"
    return names, printed


def _shell(script):
    with TemporaryDirectory() as folder:
        command = Path(folder, "ioihsmm")
        command.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, quick.__file__])} "$@"\n')
        command.chmod(0o755)
        path = os.pathsep.join([folder, str(Path(sys.executable).parent), os.environ["PATH"]])
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
    assert done.returncode == 0, f"{script}\n{done.stdout}"
    return done.stdout
