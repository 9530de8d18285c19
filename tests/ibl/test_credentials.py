"""Logging in, without a trace in logs, results or the user's own ONE settings."""

import logging
import os
import traceback

import one.params
import pytest
from alyx.database import PASSWORD, TOKEN, USER
from one.webclient import AlyxClient

from ioihsmm.errors import InputError
from ioihsmm.settings.load import load_settings


@pytest.fixture(autouse=True)
def a_mouse(add_mice):
    add_mice("a")


@pytest.fixture
def log_in_with(alyx):
    """Replace the environment's login. The stand-in restores the environment as it closes."""

    def log_in_with(**variables):
        del os.environ["ALYX_LOGIN"], os.environ["ALYX_PWD"]
        os.environ.update(variables)

    return log_in_with


@pytest.fixture
def set_up_one(alyx, tmp_path):
    """What a user does once: set ONE up and log in. Returns a check that nothing has changed."""

    def files():
        return {
            path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in (tmp_path / "home").rglob("*")
        }

    def set_up(**changes):
        one.params.setup(client=alyx.url, silent=True, cache_dir=tmp_path / "home" / "ONE")
        parameters = one.params.get(alyx.url).set("HTTP_DATA_SERVER", f"{alyx.url}/files")
        one.params.save(parameters, alyx.url)
        AlyxClient(alyx.url, USER, PASSWORD, silent=True)
        one.params.save(one.params.get(alyx.url).as_dict() | changes, alyx.url)
        alyx.requests.clear()
        before = files()
        return lambda: files() == before

    return set_up


def test_secrets_reach_no_log_file_or_data_server(alyx, run, tmp_path, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    run()
    assert "a (1 of 1): 2 of 2 sessions used" in caplog.text
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    everything = b"".join([*written, caplog.text.encode(), *map(str.encode, capfd.readouterr())])
    assert not any(secret.encode() in everything for secret in (USER, PASSWORD, TOKEN))
    assert {header for path, header in alyx.requests if "/files/" in path} == {None}
    assert not list((tmp_path / "home").iterdir())
    assert os.environ["HOME"] == str(tmp_path / "home")


def test_a_token_is_enough(alyx, run, log_in_with):
    log_in_with(ALYX_TOKEN=f"{TOKEN}\n")
    assert len(run()[0]) == 80
    assert not alyx.count("/auth-token")


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({}, "needs a login"),
        ({"ALYX_LOGIN": USER, "ALYX_PWD": "hunter2"}, "refused the user name or password"),
        ({"ALYX_TOKEN": "hunter2"}, "refused the token"),
        ({"ALYX_TOKEN": "hunter2\nhunter2"}, "InvalidHeader"),
    ],
)
def test_a_bad_login_is_told_without_the_secret(alyx, run, log_in_with, variables, message):
    log_in_with(**variables)
    with pytest.raises(InputError, match=message) as error:
        run()
    assert "hunter2" not in "".join(traceback.format_exception(error.value))
    assert len(alyx.requests) <= 1


def test_the_users_own_set_up_is_used_and_left_alone(alyx, run, log_in_with, set_up_one):
    log_in_with()
    unchanged = set_up_one()
    assert len(run(data_server=None)[0]) == 80
    assert not alyx.count("/auth-token")
    assert unchanged()


@pytest.mark.parametrize("password", [None, PASSWORD])
def test_a_stale_token_gives_way_to_a_password(run, log_in_with, set_up_one, password):
    log_in_with()
    unchanged = set_up_one(TOKEN={USER: {"token": "stale"}}, ALYX_PWD=password)
    if password:
        assert len(run()[0]) == 80
    else:
        with pytest.raises(InputError, match=r"refused the token.*ALYX_TOKEN"):
            run()
    assert unchanged()


def test_a_token_that_expires_on_the_way(alyx, run, log_in_with):
    log_in_with(ALYX_TOKEN=TOKEN, ALYX_LOGIN=USER, ALYX_PWD=PASSWORD)
    alyx.fail("/sessions", "expired", times=1)
    assert len(run()[0]) == 80
    assert alyx.count("/auth-token") == 1


def test_the_data_servers_password_goes_only_where_it_belongs(alyx, run, set_up_one):
    alyx.file_login = "lab:files"
    set_up_one(HTTP_DATA_SERVER_LOGIN="lab", HTTP_DATA_SERVER_PWD="files")
    with pytest.raises(InputError, match="HTTP_DATA_SERVER_LOGIN"):
        run(data_server=f"{alyx.url}/files/Subjects")
    assert len(run()[0]) == 80


def test_another_database_does_not_default_to_ibls_files(alyx, run):
    with pytest.raises(InputError, match=r"Set data\.ibl\.data_server"):
        run(data_server=None)
    assert not alyx.requests


@pytest.mark.parametrize(
    "ibl", [{"password": "hunter2"}, {"base_url": "http://a:hunter2@127.0.0.1"}]
)
def test_credentials_are_not_settings(ibl):
    with pytest.raises(InputError) as error:
        load_settings({"data": {"ibl": ibl}})
    assert "hunter2" not in str(error.value)
