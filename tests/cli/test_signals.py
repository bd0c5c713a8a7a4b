"""Being stopped in the middle of annotating or saving."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

# Trains a model, and sends itself a signal when the temporary file is about to be renamed.
SAVE_PROGRAM = """
import os, signal, sys, wsd, wsd.cli
sys.addaudithook(lambda event, _: event == "os.rename" and signal.raise_signal({number}))
{save}
"""


@pytest.fixture(autouse=True)
def default_sighup_handler():
    """Keep the programs from inheriting an ignored HUP, as they would under nohup."""
    previous_handler = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, previous_handler)


@pytest.fixture
def process(tmp_path):
    """The command with two workers, once it has begun to print."""
    (file := tmp_path / "long.txt").write_text("He caught a huge bass. " * 200_000)
    command = [sys.executable, "-m", "wsd", "annotate", file, "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process
        process.kill()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_workers_end_with_their_parent(process, number):
    process.send_signal(number)
    _, err = process.communicate(timeout=60)  # which returns only when no worker holds the pipes
    assert (process.returncode, err) == (-number, b"")


def test_a_killed_worker_is_one_line(process):
    workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    os.kill(int(workers[-1]), signal.SIGKILL)
    _, err = process.communicate(timeout=60)
    assert (process.returncode, err.count(b"\n")) == (2, 1) and b"worker process was killed" in err


def test_a_worker_that_dies_while_sending_its_result_is_noticed(run):
    program = """
import os, wsd.cli.workers
from multiprocessing.connection import Connection
def work(task):
    Connection._send = lambda pipe, part: (os.write(pipe.fileno(), part[:9]), os._exit(1))
    return task
list(wsd.cli.workers.map_in_workers(work, ["a long result"] * 5, 2))
"""
    assert "worker process was killed" in run("python", "-c", program, timeout=60).stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize(
    "save", ["wsd.train(sys.argv[1]).save('m')", "wsd.cli.main(['train', sys.argv[1], '-o', 'm'])"]
)
def test_a_signal_during_a_save_leaves_nothing(run, bass_csv, tmp_path, save, number):
    program = SAVE_PROGRAM.format(number=int(number), save=save)
    result = run("python", "-Bc", program, bass_csv, cwd=tmp_path)
    assert (result.returncode, result.stderr, list(tmp_path.iterdir())) == (-number, "", [])


def test_a_programs_own_handling_of_signals_is_kept(run, bass_csv, tmp_path):
    save = (
        "signal.signal(signal.SIGTERM, lambda *_: print('mine'));"
        "wsd.train(sys.argv[1]).save('m'); print(signal.getsignal(signal.SIGHUP).name)"
    )
    program = SAVE_PROGRAM.format(number=int(signal.SIGTERM), save=save)
    assert run("python", "-Bc", program, bass_csv, cwd=tmp_path).stdout == "mine\nSIG_DFL\n"
    assert os.listdir(tmp_path) == ["m"]
