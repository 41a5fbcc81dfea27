import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest

import focalshift

# As in the command, and before NumPy is loaded. Beside another process of tests, BLAS's threads wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(200_000, 20, 20)


@pytest.fixture(scope="session")
def public_data():
    """The folder of public cohorts and expected results."""
    folder = os.environ.get("FOCALSHIFT_DATA")
    if not folder:
        pytest.skip("FOCALSHIFT_DATA does not name a folder of public data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def cohort_files(tmp_path_factory):
    """The paths of a small simulated cohort, under the verbs' keywords."""
    return focalshift.simulate(tumours=80, seed=3).write(tmp_path_factory.mktemp("cohort"))


@pytest.fixture(scope="session")
def command():
    """Runs `focalshift` with these arguments, and keywords as flags, as a user would."""

    def run(*arguments, wait=True, **flags):
        typed = [item for name, value in flags.items() for item in ("--" + name.replace("_", "-"), value)]
        line = [sys.executable, "-m", "focalshift", *map(str, [*arguments, *typed])]
        if wait:
            return subprocess.run(line, capture_output=True, text=True, timeout=600)
        return subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    return run
