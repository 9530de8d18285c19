"""The user's credentials, from the environment or from their own ONE set-up."""

import json
import os
from dataclasses import dataclass, field
from typing import Any

import one.params

from ...errors import InputError
from ...settings.ibl import IblSettings


@dataclass(frozen=True)
class Account:
    """What is needed to read one database.

    Attributes:
        data_server: Where files are fetched from, besides S3.
        logins: Tokens, and pairs of user name and password, in the order in which to try them.
        file_login: User name and password of the data server, if it needs any.
    """

    data_server: str
    logins: list[str | tuple[str, str]] = field(repr=False)
    file_login: tuple[str, str] | None = field(repr=False)


def find_account(settings: IblSettings) -> Account:
    """The environment first, then ONE's stored parameters, which are only read."""
    stored, environment = _stored(settings.base_url), os.environ
    public = one.params.default()
    usual_server = stored.get("HTTP_DATA_SERVER") or (
        public.HTTP_DATA_SERVER if settings.base_url == public.ALYX_URL else ""
    )
    data_server = settings.data_server or usual_server.rstrip("/")
    if not data_server:
        raise InputError(f"Set data.ibl.data_server to where {settings.base_url} keeps its files.")

    user = environment.get("ALYX_LOGIN") or stored.get("ALYX_LOGIN")
    logins = [
        environment.get("ALYX_TOKEN", "").strip(),
        _pair(user, environment.get("ALYX_PWD")),
        stored.get("TOKEN", {}).get(user, {}).get("token"),
        _pair(stored.get("ALYX_LOGIN"), stored.get("ALYX_PWD")),
    ]
    # A stored password goes only to the server for which it was stored.
    sources = [environment, stored] if data_server == usual_server.rstrip("/") else [environment]
    file_logins = (
        _pair(source.get("HTTP_DATA_SERVER_LOGIN"), source.get("HTTP_DATA_SERVER_PWD"))
        for source in sources
    )
    return Account(data_server, list(filter(None, logins)), next(filter(None, file_logins), None))


def _pair(user: str | None, password: str | None) -> tuple[str, str] | None:
    return (user, password) if user and password else None


def _stored(base_url: str) -> dict[str, Any]:
    """ONE's parameters for a database. Its own reader would create and rewrite files."""
    path = one.params.get_params_dir() / f".{one.params._key_from_url(base_url)}"
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError:
        raise InputError(f"ONE's settings in {path} are damaged: delete that file.") from None
