"""Each check has a process of its own, since pytest's workers have threads and so never fork."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
IMPORTS = "import os, signal, threading, time\nfrom focalshift.execution.forks import beside, run_all\n"


def run(code):
    line = [sys.executable, "-c", IMPORTS + textwrap.dedent(code)]
    return subprocess.run(line, capture_output=True, text=True, timeout=60)


def test_a_task_is_forked_only_with_a_core_to_spare_and_no_other_thread():
    done = run("""
        def forked(cores):
            with beside(os.getpid, cores) as value:
                return value() != os.getpid()
        print(forked(2), forked(1))
        threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
        print(forked(2))
    """)
    assert done.stdout.split() == ["True", "False", "False"]


def test_large_values_come_back_in_order():
    done = run("""
        tasks = [lambda n=n: time.sleep(0.02) or bytes([n]) * 10**6 for n in range(9)]
        print(run_all(tasks, 3) == [bytes([n]) * 10**6 for n in range(9)])
    """)
    assert done.stdout.split() == ["True"]


@pytest.mark.parametrize(
    ("task", "said"), [("1 / 0", "ZeroDivisionError"), ("os.kill(os.getpid(), signal.SIGKILL)", "lack of memory")]
)
def test_a_forks_failure_is_raised(task, said):
    done = run(f"with beside(lambda: {task}, 2) as value: value()")
    assert done.returncode == 1
    assert said in done.stderr


def test_a_full_disk_shows_through_a_forks_error():
    done = run("""
        def write():
            try:
                os.write(os.open("/dev/full", os.O_WRONLY), b"x")
            except OSError:
                raise ValueError
        try:
            with beside(write, 2) as value:
                value()
        except ValueError as error:
            print(error.__context__.strerror)
    """)
    assert "No space left" in done.stdout


def test_a_refused_fork_leaves_the_task_to_the_parent():
    done = run("""
        os.fork = lambda: os.close(-1)
        with beside(os.getpid, 2) as value:
            print(value() == os.getpid())
    """)
    assert done.stdout.split() == ["True"]


@pytest.mark.parametrize("end", ["raise ValueError", "time.sleep(0.1); os.kill(os.getpid(), signal.SIGKILL)"])
def test_a_fork_does_not_outlive_its_parent(end):
    """It would write into the result folder. Here it would hold the output open, until the timeout."""
    assert run(f"with beside(lambda: time.sleep(90), 2): {end}").returncode != 0
