"""Hostile sizes beyond the conformance suite's. Every program here also bounds itself."""

import os
import tracemalloc

import pytest
from helpers import run_trial, score

from labwright.guest import desk
from labwright.study.overlap import lines_of
from labwright.trials.party import MAX_POINTS

HOLDER = """
import ctypes, mmap, os, threading, time
libc = ctypes.CDLL(None)
libc.shmat.restype = ctypes.c_void_p
def memfd(mb):
    os.posix_fallocate(file := libc.memfd_create(b"held", 0), 0, mb << 20)
    return file
def segment(mb):
    ctypes.memset(address := libc.shmat(libc.shmget(0, mb << 20, 0o600), None, 0), 1, mb << 20)
    return ctypes.c_void_p(address)
def outlive():
    time.sleep(0.1); held = b"x" * (200 << 20); time.sleep(20); print("never stopped")
def f():
    """
MEMORY = {"memory_mb": 150}
RUN = "def evaluate(trial): return {'score': [*trial.run(['sh', '-c', %r])] == ['plain']}"


def sparse(path):
    with path.open("wb") as file:
        file.truncate(10**10)


@pytest.mark.parametrize(
    "body",
    [
        "memfd(80), memfd(80)",
        "[libc.shmdt(segment(20)) for _ in range(8)]",
        "[libc.semget(0, 32000, 0o600) for _ in range(80)]",
        "memfd(90); held = mmap.mmap(-1, 90 << 20); held.write(bytes(90 << 20))",
        "threading.Thread(target=outlive).start(); libc.pthread_exit(0)",
    ],
    ids=["memfd", "segments", "semaphores", "beside shared pages", "main thread gone"],
)
def test_memory_that_no_process_shows_is_counted(sandbox, tmp_path, body):
    outcome = run_trial(sandbox, tmp_path, f"{HOLDER}{body}; time.sleep(20)", limits=MEMORY)
    assert (outcome.reason, outcome.logs) == ("the program passed limits.memory_mb (150)", {})


@pytest.mark.docker
def test_docker_counts_it_too(docker_sandbox, tmp_path):
    program = HOLDER + "memfd(80), libc.shmdt(segment(80)); time.sleep(20)"
    assert run_trial(docker_sandbox, tmp_path, program, limits=MEMORY).status == "out_of_memory"


@pytest.mark.parametrize("body", ["held = mmap.mmap(memfd(80), 0); held.find(b'x')", "segment(80)"])
def test_such_memory_counts_once_when_it_is_mapped(sandbox, tmp_path, body):
    program = f"{HOLDER}{body}; time.sleep(0.2); return 1"
    assert score(run_trial(sandbox, tmp_path, program, limits=MEMORY)) == 1


def test_a_long_curve_is_cut_and_costs_no_score(sandbox, tmp_path):
    program = f"""
        import labwright
        def f(): return len([labwright.log(str(n), 1) for n in range({MAX_POINTS + 500})])
    """
    outcome = run_trial(sandbox, tmp_path, program)
    assert (outcome.status, len(outcome.self_reported)) == ("ok", MAX_POINTS)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("np.empty((10**12, 0))", "huge shape"),
        ("bytes(70 << 20)", "too much memory once decoded"),
        ("10**400", "too large for a float"),
        ("10**5000", "too many digits"),
        ("functools.reduce(lambda inner, _: [inner], range(10**5), [])", "nested too deeply"),
        ("np.zeros(80 << 20, 'u1')", "half of limits.memory_mb"),
    ],
)
def test_an_answer_that_would_explode_is_the_programs_fault(sandbox, tmp_path, answer, reason):
    program = f"import functools, numpy as np\ndef f(): return {answer}"
    outcome = run_trial(sandbox, tmp_path, program, limits=MEMORY)
    assert outcome.status == "invalid"
    assert reason in outcome.reason


def test_an_integer_beyond_64_bits_is_a_number(sandbox, tmp_path):
    assert score(run_trial(sandbox, tmp_path, "def f(): return 10**30")) == 1e30


def test_a_commands_sparse_file_is_not_read(sandbox, tmp_path):
    outcome = run_trial(sandbox, tmp_path, "", RUN % "truncate -s 10G big", limits=MEMORY)
    assert outcome.status == "crashed"
    assert "10,240 MB, most in big: over limits.disk_mb" in outcome.reason


def test_a_commands_links_pipes_and_deep_folders_are_no_outputs(sandbox, tmp_path):
    command = "ln -s /etc/ld.so.cache file; ln -s /usr folder; mkfifo pipe; echo > plain; "
    command += "mkdir -p $(printf 'd/%.0s' $(seq 1100))"
    assert score(run_trial(sandbox, tmp_path, "", RUN % command)) == 1


@pytest.mark.parametrize("name", ["big", desk.ANSWER])
def test_a_workspaces_sparse_file_is_not_read(tmp_path, name):
    desk.lay_out(tmp_path, {}, None)
    sparse(tmp_path / name)
    assert desk.collect(tmp_path) == "the workspace holds over 50 MB or 5000 files"


def test_a_workspaces_answer_may_not_be_a_link_or_a_pipe(tmp_path):
    desk.lay_out(tmp_path, {"main.py": b"1"}, None)
    (answer := tmp_path / desk.ANSWER).symlink_to(__file__)
    assert desk.collect(tmp_path) == {"main.py": b"1"}
    answer.unlink()
    os.mkfifo(answer)
    assert desk.collect(tmp_path) == {"main.py": b"1"}


def test_a_very_long_line_of_data_is_compared_in_pieces(tmp_path):
    with (path := tmp_path / "data.txt").open("wb") as file:
        for end in (b"a\n", b"b\n", b"a\r\n"):
            file.seek(20 << 20, os.SEEK_CUR)
            file.write(end)
    tracemalloc.start()
    try:
        first, second, third = lines_of(path)
        assert tracemalloc.get_traced_memory()[1] < 10 << 20
    finally:
        tracemalloc.stop()
    assert first == third != second
