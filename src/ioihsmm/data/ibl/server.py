"""ONE's Alyx client, with time-outs, retries and checked files."""

import hashlib
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit
from uuid import UUID

import requests
import tenacity
from one.webclient import AlyxClient

from ...errors import InputError
from ...settings.ibl import IblSettings
from ...support.files import atomic
from .account import find_account

Record = dict[str, Any]
T = TypeVar("T")

FIRST_PAUSE = 1.0
HOW_TO_LOG_IN = (
    "Set ALYX_TOKEN, or ALYX_LOGIN and ALYX_PWD, in the environment, or log in once with ONE."
)


class Incomplete(Exception):
    """A reply that is not all that the database promised."""


class Unusable(Exception):
    """The reason why the record of a mouse or a session cannot be used."""


class Unavailable(Unusable):
    """A file that is missing or wrong on the server now, and is to be asked for again."""


class _Secret(str):
    """Text that stays out of ONE's log of its headers."""

    def __repr__(self) -> str:
        return "'…'"


class Server(AlyxClient):
    """A database and its data server.

    Attributes:
        files: What the manifest says of each file that was asked for.
        failures: How many files were `Unavailable`.
    """

    max_retry_attempts = 1  # ONE's own wait for a busy server, within each of our tries

    def __init__(self, settings: IblSettings, cache: Path) -> None:
        # ONE's constructor, login and logout rewrite the user's own set-up, so none of them runs.
        self.base_url, self.silent = settings.base_url, True
        self.cache_mode = self.default_expiry = self._rest_schemes = None
        self._attempt_counter, self._logged_notices = 0, set[str]()
        self.settings, self.account, self.cache = settings, find_account(settings), cache
        self.files: list[Record] = []
        self.failures = 0
        self._closed_buckets: set[str] = set()
        self._logins = list(self.account.logins)

    def records(self, endpoint: str, **filters: str | None) -> list[Record]:
        """All pages of a listing. Filters that are None are left out."""
        query = {name: value for name, value in filters.items() if value is not None}

        def listing() -> list[Record]:
            try:
                reply = self.rest(endpoint, "list", **query)
                count, records = len(reply), list(reply)
            except (ZeroDivisionError, IndexError):  # ONE on an empty first page, a shrinking list
                raise Incomplete("pages of the list are missing") from None
            distinct = {record.get("id") or record["url"] for record in records if record}
            if not count == len(reply) == len(distinct):
                raise Incomplete(f"expected {len(reply)} records, found {len(distinct)}")
            return records

        return self._persist(listing, f"list the {endpoint} of {self.base_url}")

    def urls(self, dataset: Record) -> list[str]:
        """Where a dataset is: on S3, which ONE too tries first, and on the data server."""
        files = [file for file in dataset["file_records"] if file["exists"] and file["data_url"]]
        served = [file["data_url"] for file in files if self._is_served(file["data_url"])]
        buckets = [
            file["data_url"]
            for file in files
            if (file.get("data_repository") or "").startswith("aws")
            and file["data_url"].startswith(("https://", "http://"))
        ]
        return list(dict.fromkeys([*buckets[:1], *served[:1]]))

    def fetch(self, dataset: Record) -> Path:
        """A dataset's file in the cache, downloaded unless it is there with the right hash."""
        identifier = str(UUID(dataset["url"][-36:]))
        path = self.cache / f"{identifier}.{'npy' if dataset['name'].endswith('.npy') else 'pqt'}"
        expected = (dataset["hash"] or "").lower()
        url = self.urls(dataset)[-1]
        if not (path.is_file() and (md5 := _md5(path.read_bytes())) == expected):
            content = self._from_bucket(dataset)
            try:
                transfer = partial(self._transfer, dataset, url)
                content = content or self._persist(transfer, f"download {url}", of_file=True)
            except Unavailable:
                self.failures += 1
                raise
            md5 = _md5(content)
            with atomic(path) as temporary:
                temporary.write_bytes(content)
        self.files.append(
            {"dataset": identifier, "url": url, "md5": md5, "hash_checked": bool(expected)}
        )
        return path

    def _is_served(self, url: str) -> bool:
        return url.startswith(f"{self.account.data_server}/")

    def _from_bucket(self, dataset: Record) -> bytes | None:
        """One try, where the data server has the file too. A bucket that is silent is given up."""
        *buckets, _ = self.urls(dataset)
        for url in buckets:
            if (host := urlsplit(url).netloc) in self._closed_buckets:
                break
            try:
                return self._transfer(dataset, url)
            except (requests.ConnectionError, requests.Timeout):
                self._closed_buckets.add(host)
            except (requests.RequestException, Incomplete):
                break
        return None

    def _transfer(self, dataset: Record, url: str) -> bytes:
        """A whole, checked file. The login goes to the data server alone."""
        served = self._is_served(url)
        reply = requests.get(
            url.replace("#", "%23"),
            auth=self.account.file_login if served else None,
            timeout=self.settings.timeout,
        )
        if reply.status_code == 401 and served:
            raise InputError(
                f"{self.account.data_server} refused the login for its files. Set "
                "HTTP_DATA_SERVER_LOGIN and HTTP_DATA_SERVER_PWD in the environment or in ONE."
            )
        reply.raise_for_status()
        content, size, expected = reply.content, dataset["file_size"], dataset["hash"]
        if expected and _md5(content) != expected.lower():
            raise Incomplete(f"expected MD5 {expected}, found {_md5(content)}")
        if not expected and size and len(content) != size:
            raise Incomplete(f"expected {size} bytes, found {len(content)}")
        if dataset["name"].endswith(".pqt") and not content.endswith(b"PAR1"):
            raise Incomplete("it is not a whole Parquet file")
        return content

    def authenticate(self, *args: Any, **kwargs: Any) -> None:
        """Take the next credential. ONE calls this at first, and when its token is refused."""
        if not self._logins:
            problem = "refused the token" if self.account.logins else "needs a login"
            raise InputError(f"{self.base_url} {problem}. {HOW_TO_LOG_IN}")
        login = self._logins[0]
        token = login if isinstance(login, str) else self._token_for(*login)
        del self._logins[0]
        self.user, self._token = "user", token
        self._headers = {**self._base_headers, "Authorization": _Secret(f"Token {token}")}

    def logout(self) -> None:
        self.user = ""

    def _token_for(self, user: str, password: str) -> str:
        """ONE's own request for a token would wait for ever."""
        reply = requests.post(
            f"{self.base_url}/auth-token",
            data={"username": user, "password": password},
            timeout=self.settings.timeout,
        )
        if reply.status_code in (400, 401, 403):
            raise InputError(f"{self.base_url} refused the user name or password. {HOW_TO_LOG_IN}")
        reply.raise_for_status()
        return reply.json()["token"]

    @wraps(AlyxClient._generic_request)  # ONE unwraps this method when it repeats a request
    def _generic_request(self, reqfunction: Callable, *args: Any, **kwargs: Any) -> Any:
        timed = wraps(reqfunction)(partial(reqfunction, timeout=self.settings.timeout))
        return super()._generic_request(timed, *args, **kwargs)

    def _persist(self, action: Callable[[], T], purpose: str, of_file: bool = False) -> T:
        """Try again, after growing pauses, as long as a failure may pass.

        `of_file`, a fault of that one file raises `Unavailable`; the server's stop the download.
        """
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_may_pass),
            stop=tenacity.stop_after_attempt(self.settings.retries + 1),
            wait=tenacity.wait_exponential(FIRST_PAUSE),
            reraise=True,
        )
        particular = False
        try:
            return retrying(action)
        except Incomplete as error:
            cause, particular = str(error), True
        except requests.HTTPError as error:
            cause = f"the server answered {_status(error)}"
            particular = _status(error) in (403, 404, 410)
        except requests.Timeout:
            cause = f"no answer in {self.settings.timeout:g} s (data.ibl.timeout)"
        except requests.RequestException as error:  # its text can quote a header
            cause = f"the connection failed or broke off ({type(error).__name__})"
        except InputError:
            raise
        except ValueError:
            cause = "the reply is not from an Alyx database (data.ibl.base_url)"
        if of_file and particular:
            raise Unavailable(f"could not {purpose}: {cause}")
        raise InputError(
            f"Could not {purpose}: {cause}. Whole files are kept, so running again goes on from "
            "here; data.ibl.leave_out skips a mouse or a session."
        )


def _status(error: requests.HTTPError) -> int:
    return 500 if error.response is None else error.response.status_code


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        return _status(error) >= 500 or _status(error) == 429
    is_fault = isinstance(error, Incomplete | requests.RequestException | ValueError)
    return is_fault and not isinstance(error, InputError)


def _md5(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()
