"""Settings: which of IBL's mice are downloaded, and from where."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from .section import Section
from .text import Texts


def _server(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("expected an address that starts with https:// or http://")
    if "@" in parts.netloc:
        raise ValueError("credentials belong in the environment, not in an address")
    return url.rstrip("/")


Server = Annotated[str, AfterValidator(_server)]


class IblSettings(Section):
    """IBL's mice through ONE, with `data.source: ibl`. Credentials are never settings."""

    folder: Path | None = None
    """A folder of ALF sessions (`subject/date/number/alf/`) to read in place of a download."""
    base_url: Server = "https://openalyx.internationalbrainlab.org"
    """The Alyx database."""
    data_server: Server | None = None
    """Where files may be fetched from; empty takes it from your ONE set-up for this database."""
    release: str | None = "2023_Q4_Bruijns_et_al"
    """Tag of a data release; empty takes the mice of `data.subjects` from the whole database."""
    layout: Literal["auto", "aggregates", "sessions"] = "auto"
    """A table per mouse or per session; `auto` takes aggregates from a release that has them."""
    max_subjects: int | None = Field(None, ge=1)
    """Take only so many mice: `figures.subject`, and the first by name."""
    leave_out: Texts = ()
    """Names of mice and ids of sessions to leave out."""
    training_protocols: Texts = ("trainingChoiceWorld", "trainingPhaseChoiceWorld")
    """Parts of the names of protocols that are training."""
    biased_protocols: Texts = (
        "biasedChoiceWorld",
        "ephysChoiceWorld",
        "imagingChoiceWorld",
        "neuromodulatorChoiceWorld",
    )
    """The same for those that end it."""
    cache: Path | None = None
    """Folder for the downloaded files, which studies can share; empty keeps them in the results."""
    timeout: float = Field(60.0, gt=0)
    """Seconds of silence after which a request is given up."""
    retries: int = Field(4, ge=0, le=10)
    """Further tries after a time-out, a server's error or a damaged file."""

    def is_training(self, protocol: str) -> bool:
        return any(name.casefold() in protocol.casefold() for name in self.training_protocols)

    def is_biased(self, protocol: str) -> bool:
        return any(name.casefold() in protocol.casefold() for name in self.biased_protocols)
