"""PARADIGM's configuration file, in which each line is `section [name=value,...]`."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from focalshift.errors import FocalshiftError, did_you_mean
from focalshift.inference.evidence import initial_table
from focalshift.inference.propagation import DOUBLE, Precision
from focalshift.paradigm.tables import read_tables
from focalshift.pathway.formats.lines import numbered_lines
from focalshift.pathway.translate import LEVELS

LINE = re.compile(r"\s*(\w+)\s*\[(.*)\]\s*")
HONOURED = {
    "pathway": ("param_file",),
    "inference": ("method", "inference", "tol", "maxiter"),
    "evidence": ("suffix", "node", "disc", "epsilon", "epsilon0"),
    "em": ("max_iters", "log_z_tol"),
    "em_step": (),
}
# These say how to reach the answer, not what it is.
NOT_NEEDED = {"pathway": ("max_in_degree",), "inference": ("updates", "logdomain", "damping", "verbose")}
# Rounding in float64 can keep a message from ever meeting a smaller tolerance.
LEAST_TOLERANCE = 1e-13
MOST_SWEEPS = 10_000_000


@dataclass(frozen=True)
class EvidenceFile:
    suffix: str
    level: str
    cuts: tuple[float, float]
    table: np.ndarray


@dataclass(frozen=True)
class Config:
    """`learned` names the suffixes whose tables EM updates, in up to `max_passes` passes.

    `exact` is the place of a request for exact inference, if there is one.
    """

    evidence: list[EvidenceFile]
    precision: Precision
    learned: list[str]
    max_passes: int
    em_tolerance: float
    exact: str | None


@dataclass(frozen=True)
class _Section:
    place: str = ""
    values: dict[str, str] = field(default_factory=dict)

    def error(self, message: str) -> FocalshiftError:
        return FocalshiftError(f"{self.place}: {message}")

    def text(self, name: str) -> str:
        if name not in self.values:
            raise self.error(f"{name} is missing. Add it.")
        return self.values[name]

    def number(self, name: str, default: float, low: float, high: float = math.inf) -> float:
        value = _as_number(self.values.get(name, default))
        if not low <= value <= high or math.isinf(value):
            limits = f"of at least {low:g}" if math.isinf(high) else f"from {low:g} to {high:g}"
            raise self.error(f"{name} is {self.values[name]!r}. Give a number {limits}.")
        return value


def read_config(path: Path) -> Config:
    """Refuses by name whatever it would not honour and could change the result."""
    sections = _read_sections(path)
    pathway, inference, em, step = ((sections[name] or [_Section()])[0] for name in HONOURED if name != "evidence")
    if not sections["evidence"]:
        raise FocalshiftError(f"{path} has no evidence line. Add one, such as evidence [suffix=...,node=mRNA,disc=...]")
    evidence = [_evidence(section) for section in sections["evidence"]]
    suffixes = [kind.suffix for kind in evidence]
    for number, section in enumerate(sections["evidence"]):
        if suffixes[number] in suffixes[:number]:
            raise section.error(f"the suffix {suffixes[number]!r} is used twice. Give each file its own.")
    for suffix, relation in step.values.items():
        if suffix not in suffixes or relation != "-obs>":
            raise step.error(f"{suffix}={relation} cannot be learned. List only evidence files, as SUFFIX=-obs>")
    if "param_file" in pathway.values:
        evidence = _with_saved_tables(evidence, pathway)
    passes = int(em.number("max_iters", 30, 0)) if step.values else 0
    exact = inference.place if inference.values.get("method") == "JTREE" else None
    return Config(evidence, _precision(inference), list(step.values), passes, em.number("log_z_tol", 0.01, 0), exact)


def _read_sections(path: Path) -> dict[str, list[_Section]]:
    sections: dict[str, list[_Section]] = {name: [] for name in HONOURED}
    for number, line in numbered_lines(path, str(path)):
        section, match = _Section(f"{path}, line {number}"), LINE.fullmatch(line)
        if not match:
            raise section.error(f"cannot read {line[:60]!r}. Write section [name=value,name=value].")
        kind = match[1]
        if kind not in sections:
            raise section.error(f"the section {kind} is not supported. Use {', '.join(sections)}.")
        if sections[kind] and kind != "evidence":
            raise section.error(f"a second {kind} line is not supported. Join the two.")
        for setting in filter(str.strip, match[2].split(",")):
            name, _, value = map(str.strip, setting.partition("="))
            if not value or name in section.values:
                raise section.error(f"{name} needs exactly one value, as {name}=VALUE.")
            known = (*HONOURED[kind], *NOT_NEEDED.get(kind, ()))
            if known and name not in known:
                advice = did_you_mean(name, known) or f" Remove it; {kind} takes {', '.join(known)}."
                raise section.error(f"the setting {name} is not supported.{advice}")
            section.values[name] = value
        sections[kind].append(section)
    return sections


def _evidence(section: _Section) -> EvidenceFile:
    level, disc = section.text("node"), section.text("disc")
    if level not in LEVELS:
        raise section.error(f"node is {level!r}. Choose from {', '.join(LEVELS)}.")
    cuts = [_as_number(cut) for cut in disc.split(";")]
    if len(cuts) != 2 or not cuts[0] <= cuts[1]:
        raise section.error(f"disc is {disc!r}. Give the lower and then the upper cut, as in disc=-0.5;0.5")
    table = initial_table(section.number("epsilon", 0.01, 0, 1), section.number("epsilon0", 0.2, 0, 1))
    return EvidenceFile(section.text("suffix"), level, (cuts[0], cuts[1]), table)


def _with_saved_tables(evidence: list[EvidenceFile], section: _Section) -> list[EvidenceFile]:
    name = section.text("param_file")
    if not Path(name).exists():
        raise section.error(f"param_file {name!r} does not exist. Give its path from the working folder.")
    tables = read_tables(name)
    for kind in evidence:
        if kind.suffix not in tables:
            raise section.error(f"{name} has no table for {kind.suffix!r}, only for {', '.join(tables)}. Add one.")
    return [replace(kind, table=tables[kind.suffix]) for kind in evidence]


def _precision(section: _Section) -> Precision:
    for name, honoured in ("method", ("BP", "JTREE")), ("inference", ("SUMPROD",)):
        if (value := section.values.get(name, honoured[0])) not in honoured:
            raise section.error(f"{name}={value} is not supported. Use {name}={honoured[0]}.")
    return replace(
        DOUBLE,
        tolerance=max(section.number("tol", DOUBLE.tolerance, 0, 1), LEAST_TOLERANCE),
        max_sweeps=int(section.number("maxiter", DOUBLE.max_sweeps, 1, MOST_SWEEPS)),
    )


def _as_number(text: str | float) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
