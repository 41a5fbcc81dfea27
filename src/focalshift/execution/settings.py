"""Where work runs and where its result goes. None of this changes a result."""

import os
from dataclasses import dataclass
from pathlib import Path

from focalshift.options import Options, PathLike, option

# What SLURM, PBS, Grid Engine and LSF call a job's share of a node.
ALLOCATIONS = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NCPUS", "NSLOTS", "LSB_DJOB_NUMPROC")
CONTAINER_QUOTA = Path("/sys/fs/cgroup/cpu.max")


@dataclass(frozen=True, kw_only=True)
class Execution(Options):
    out: PathLike | None = option(None, "Folder for the result. An interrupted run resumes from it.")
    threads: int | None = option(None, "Threads to use; all that this job was given, if not set.", low=1)
    scheduler: str | None = option(None, "Address of a Dask scheduler to run the tasks on.")

    @property
    def cores(self) -> int:
        """Those that may be used on this machine."""
        return self.threads or allocated_cpus()


def allocated_cpus() -> int:
    """The CPUs that this process may use, by its affinity, its batch job and its container."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    limits += [int(value) for name in ALLOCATIONS if (value := os.environ.get(name, "")).isdigit()]
    if CONTAINER_QUOTA.exists():
        quota, period = CONTAINER_QUOTA.read_text().split()
        if quota != "max":
            limits.append(round(int(quota) / int(period)))
    return max(1, min(limits))
