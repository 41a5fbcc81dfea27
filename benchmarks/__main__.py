"""Time every command and verb beside its peers, and rewrite the tables of docs/performance.md.

python -m benchmarks DATA [--pgmax PYTHON] [--decoupler PYTHON] [--only PART ...]
"""

import argparse
import json
import platform
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import focalshift
from benchmarks.processes import COMMAND, PEERS, best, call_seconds, command, cost, first_run, fresh, reading
from focalshift.execution.settings import allocated_cpus
from scripts.pages import fill, markdown

NETWORK = Path(focalshift.__file__).parent / "reference/data/network.parquet"
PARTS = "machine", "engine", "marks", "other", "panel", "small", "real", "large"
REPEATS = 3
# AVX2 and FMA, without AVX-512.
HELD_TO_256_BITS = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}
VERBS = {
    "check": "check",
    "annotate": "annotate",
    "drivers": "find_drivers",
    "shift": "score_shift",
    "activity": "infer_activity",
    "run": "run",
}
ON_RESULTS = {"associate": ("associate",), "report": ("write_report",), "explain": ("explain", "TP53")}


def real_inputs(data, cohort, kinds="segments mutations expression"):
    """The largest file of each kind."""
    folder = data / "cohorts" / cohort
    return {kind: max(folder.glob(f"{kind}*"), key=lambda path: path.stat().st_size) for kind in kinds.split()}


def simulated_inputs(tumours, folder):
    code = f"import focalshift; print(*focalshift.simulate(tumours={tumours}).write('{folder}').values(), sep='\\n')"
    paths = cost(sys.executable, "-c", code).printed.splitlines()
    return dict(zip(("segments", "mutations", "expression"), paths, strict=True))


def processor():
    """LLVM's name for it, and the width of its vectors in bits."""
    code = "from llvmlite import binding as b; print(b.get_host_cpu_name(), b.get_host_cpu_features().flatten())"
    name, _, features = cost(sys.executable, "-c", code).printed.partition(" ")
    return name, 512 if "+avx512f" in features else 256 if "+avx2" in features else 128


def machine_rows():
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    core, bits = processor()
    model = f"{named[1] if named else platform.machine()} ({core})"
    return [{"Processor": model, "Vector bits": bits, "Cores": allocated_cpus(), "Python": platform.python_version()}]


def engine_rows(data, pgmax):
    """With the processor's own vectors, and if they are wider, with those of 256 bits too."""
    measure = partial(cost, sys.executable, PEERS.with_name("engine.py"), FOCALSHIFT_DATA=str(data))
    bits = processor()[1]
    engines = {f"focalshift, {bits} bits": (ours := json.loads(measure(*["--pgmax", pgmax] * bool(pgmax)).printed))}
    if bits > 256:
        with tempfile.TemporaryDirectory() as cache:
            engines["focalshift, 256 bits"] = json.loads(measure(**HELD_TO_256_BITS, NUMBA_CACHE_DIR=cache).printed)
    peer = ours.get("pgmax")
    for name, figures in (engines | ({"PGMax": peer} if peer else {})).items():
        sweep, settled = figures["sweep_seconds"], figures["to_tolerance"]
        yield {
            "Engine": name,
            "One sweep, ms": 1000 * sweep,
            "Times PGMax": peer and peer["sweep_seconds"] / sweep,
            f"To a tolerance of {ours['tolerance']:g}, ms": 1000 * settled["seconds"],
            "Sweeps": settled["sweeps"],
            "Share converged": settled["converged"],
            "Gain from a second thread": figures.get("two_thread_speedup"),
        }


def mark_row(job, against, ours, theirs, most):
    ratio = ours / theirs
    met = "yes" if ratio <= most else "no"
    return {"Job": job, "Against": against, "Ours": ours, "Theirs": theirs, "Ratio": ratio, "Aim": most, "Met": met}


def decoupler_rows(python, inputs, ours, job, repeats=1):
    theirs = best(lambda: cost(python, PEERS, "decoupler", inputs["expression"], NETWORK), repeats)
    yield mark_row(job, "decoupler, s", ours.seconds, theirs.seconds, 1)
    yield mark_row(job, "decoupler, MB", ours.megabytes, theirs.megabytes, 1)


def mark_rows(data, decoupler):
    lusc, dna = real_inputs(data, "LUSC"), "segments mutations"
    for job, name, inputs, options, most in [
        ("`run`, LUSC", "run", lusc, {}, 12),
        ("`drivers`, BRCA", "drivers", real_inputs(data, "BRCA", dna), {}, 8),
        ("`drivers --model paper`, GBM", "drivers", real_inputs(data, "GBM", dna), {"model": "paper"}, 4),
    ]:
        ours = best(partial(fresh, name, inputs | options), REPEATS)
        yield mark_row(job, "pandas, s", ours.seconds, reading(inputs, REPEATS).seconds, most)
    if decoupler:
        for job, kinds in {"LUSC": "expression", "LUSC with copy number": "expression segments"}.items():
            ours = best(partial(fresh, "activity", real_inputs(data, "LUSC", kinds)), REPEATS)
            yield from decoupler_rows(decoupler, lusc, ours, f"`activity`, {job}", REPEATS)


def needed(name, inputs):
    unused = {"drivers": "expression", "annotate": "expression", "activity": "mutations"}.get(name)
    return {kind: path for kind, path in inputs.items() if kind != unused}


def cohort_costs(inputs, out, api=True):
    """The cost of each command that the inputs allow, and the seconds of its verb. `run` leaves its result in `out`."""
    for name, verb in VERBS.items():
        if name in ("shift", "activity") and "expression" not in inputs:
            continue
        given = needed(name, inputs)
        with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
            by_command, by_verb = ({} if name == "check" else {"out": folder} for folder in (first, second))
            spent = command(name, **given, **({"out": out} if name == "run" else by_command))
            yield name, spent, call_seconds(verb, **given, **by_verb) if api else None
    for name, (verb, *arguments) in ON_RESULTS.items():
        yield name, command(name, *arguments, out), call_seconds(verb, *arguments, out) if api else None


def cohort_rows(inputs, costs, repeats=REPEATS):
    floors = {}
    for name, spent, api in costs:
        given = needed(name, inputs)
        if name in VERBS and tuple(given) not in floors:
            floors[tuple(given)] = reading(given, repeats).seconds
        floor = floors[tuple(given)] if name in VERBS else None
        yield {
            "Job": f"`{name}`",
            "Command, s": spent.seconds,
            "API, s": api,
            "Peak MB": spent.megabytes,
            "pandas, s": floor,
            "Times pandas": floor and spent.seconds / floor,
        }


def large_tables(scratch, decoupler):
    """10,000 tumours beside 1,000, and the aims at that size."""
    medium, large = (simulated_inputs(tumours, scratch / str(tumours)) for tumours in (1_000, 10_000))
    tenth = {name: spent.seconds for name, spent, _ in cohort_costs(medium, scratch / "tenth", api=False)}
    costs = list(cohort_costs(large, scratch / "result"))
    spent = {name: each for name, each, _ in costs}
    growth = {name: spent[name].seconds / tenth[name] for name in spent}
    worst = max(growth, key=growth.get)
    marks = [
        mark_row(f"`{worst}`, which grows most", "1,000 tumours, s", spent[worst].seconds, tenth[worst], 12),
        mark_row("`run`", "4 GB, in MB", spent["run"].megabytes, 4096, 1),
    ]
    if decoupler:
        alone = fresh("activity", {"expression": large["expression"]})
        marks += decoupler_rows(decoupler, large, alone, "`activity`")
        marks += decoupler_rows(decoupler, large, spent["activity"], "`activity` with copy number")
    rows = zip(cohort_rows(large, costs, 1), growth.values(), strict=True)
    return {"large": [row | {"Times 1,000 tumours": times} for row, times in rows], "large marks": marks}


def other_rows(data):
    paper, pathway = {"model": "paper"}, {"pathway": data / "pathways/superpathway_global_v1.tab.gz"}
    lusc, recorded = real_inputs(data, "LUSC", "segments expression"), data / "expected/paradigm_program"
    line = ["-p", recorded / "tiny_pth.txt", "-c", min(recorded.glob("*_cfg.txt")), "-b", f"{recorded}/"]
    costs = {
        "`--help`": command("--help"),
        "`demo`, first run": first_run("demo", {}),
        "`demo`": fresh("demo", {}),
        "`shift --model paper`, TP53 in GBM": fresh("shift", paper | real_inputs(data, "GBM") | {"genes": "TP53"}),
        "`activity --model paper`, LUSC on the SuperPathway": fresh("activity", paper | lusc | pathway),
        "`focalshift-paradigm`, one sample": best(partial(cost, f"{COMMAND}-paradigm", *line), 2),
    }
    return [{"Job": name, "Seconds": each.seconds, "Peak MB": each.megabytes} for name, each in costs.items()]


def tables_of(part, arguments, scratch):
    data, decoupler = arguments.data, arguments.decoupler
    if part == "large":
        return large_tables(scratch, decoupler)
    cohorts = {
        "panel": lambda: {"study": data / "studies/lung_msk_2017.tar.gz"},
        "small": lambda: simulated_inputs(40, scratch),
        "real": lambda: real_inputs(data, "LUSC"),
    }
    if part in cohorts:
        inputs = cohorts[part]()
        return {part: cohort_rows(inputs, cohort_costs(inputs, scratch / "result"))}
    others = {
        "machine": machine_rows,
        "engine": partial(engine_rows, data, arguments.pgmax),
        "marks": partial(mark_rows, data, decoupler),
        "other": partial(other_rows, data),
    }
    return {part: others[part]()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=lambda path: Path(path).resolve(), help="the folder of public data")
    parser.add_argument("--pgmax", metavar="PYTHON", help="an interpreter that has PGMax")
    parser.add_argument("--decoupler", metavar="PYTHON", help="an interpreter that has decoupler and pyarrow")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--print", action="store_true", help="print the tables, and leave the page as it is")
    arguments = parser.parse_args()
    if set(arguments.only) - {"machine", "engine"}:
        fresh("demo", {})  # compiles, so that what follows is warm
    for part in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            for name, rows in tables_of(part, arguments, Path(folder)).items():
                if arguments.print:
                    print(markdown(rows), end="\n\n", flush=True)
                else:
                    fill("performance.md", name, rows)


if __name__ == "__main__":
    main()
