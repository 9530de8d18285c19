import os
import signal
import subprocess
import time

import pytest

import ioihsmm
from ioihsmm.results.folder import claimed

FIT = "fits/007/trials.csv"


@pytest.mark.filterwarnings("ignore:.*NOT converged")
def test_a_killed_run_goes_on_to_the_same_result(lab, tmp_path, monkeypatch):
    lab.configure(sampler={"sweeps": 300})
    with subprocess.Popen(
        lab.command(FIT), cwd=lab.folder, stderr=subprocess.DEVNULL, start_new_session=True
    ) as process:
        while not (saved := lab.stamps("work/animals/007/checkpoints/chain*.npz")):
            assert process.poll() is None
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
    assert not (lab.out / FIT).exists()

    # A chain that is run again finds its work done, and so leaves its checkpoint alone.
    lab.run("--forcerun", "chain", "--until", "chain", "--", FIT)
    assert saved.items() <= lab.stamps("work/animals/007/checkpoints/chain*.npz").items()
    lab.run(FIT)

    monkeypatch.chdir(lab.folder)
    ioihsmm.fit(lab.table, lab.config, progress=False).save(tmp_path / "unbroken")
    assert (lab.out / FIT).read_bytes() == (tmp_path / "unbroken" / "trials.csv").read_bytes()
    assert not (lab.out / "work/animals/007/checkpoints").exists()


def test_a_second_run_into_the_same_folder_is_refused(lab):
    with claimed(lab.out):
        assert "Another run is writing" in lab.run(status=2)
    assert not (lab.out / "cohort").exists()
