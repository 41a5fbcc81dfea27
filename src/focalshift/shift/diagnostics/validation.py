"""Supervised neighbourhoods in five-fold cross-validation, and their rivals on the same folds."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from focalshift.errors import import_extra
from focalshift.execution.executor import Executor
from focalshift.execution.seeds import stream
from focalshift.inference.propagation import Precision
from focalshift.pathway.evidence.expression import standardised
from focalshift.pathway.neighbourhood import MRNA
from focalshift.shift.events.event import Event
from focalshift.shift.model import ShiftModel
from focalshift.shift.paper.nulls import Key, draw_nulls, permutation_p_value
from focalshift.shift.runs.runs import FULL, ROUGH, Run, Runs
from focalshift.shift.separation import Comparison, auroc, stratified_folds

FOLDS = 5
LEAST_T = 1.0
SUPERVISED = "supervised_shift"


class Folds:
    """Altered tumours and controls, each dealt evenly. `of` is each tumour's fold, or -1."""

    def __init__(self, event: Event, seed: int) -> None:
        self.whole = Comparison(*event.groups())
        self.of = stratified_folds(self.whole, FOLDS, stream(seed, "folds", event.name))
        self.held_out = [self.of == fold for fold in range(FOLDS)]
        self.training = [self.whole.among(~held) for held in self.held_out]

    def aurocs(self, scores: Sequence[np.ndarray]) -> list[float]:
        """In each fold's held-out tumours, of the score that was made for that fold."""
        return [
            auroc(score[held & self.whole.altered], score[held & self.whole.controls])
            for score, held in zip(scores, self.held_out, strict=True)
        ]


def supervised_shift(runs: Runs, values: list[np.ndarray], folds: Folds, precision: Precision = FULL) -> np.ndarray:
    """Each tumour's shift from the neighbours that have |t| >= 1 in the other folds, centred in its own."""
    selected = [_selected(run, own, folds) for run, own in zip(runs.both, values, strict=True)]
    shift = runs.levels(selected, precision).shift
    for held in folds.held_out:
        shift[held] -= shift[held].mean()
    return shift


def _selected(run: Run, values: np.ndarray, folds: Folds) -> np.ndarray:
    """The values, without any of a neighbour in the folds for which it was not selected."""
    side, values = run.side, values.copy()
    expressed = (side.levels == MRNA) & np.isin(side.entities, side.neighbours)
    expression = standardised(values[expressed])
    for training, held in zip(folds.training, folds.held_out, strict=True):
        dropped = side.entities[expressed][np.abs(training.separation(expression).m_sep) < LEAST_T]
        values[np.ix_(np.isin(side.entities, dropped), held)] = np.nan
    return values


def cross_validate(model: ShiftModel, positions: Sequence[int], executor: Executor) -> list[dict[str, Any]]:
    """The rows of shift_validation, for those of the events that have an altered tumour for every fold."""
    positions = [position for position in positions if len(model.event(position).altered) >= FOLDS]
    scored = dict(zip(positions, executor.map("Cross-validation", _validate, model, positions), strict=True))
    observed = {position: methods[SUPERVISED].pop("rough_m_sep") for position, methods in scored.items()}
    for position, null in draw_nulls(model, observed, _random_m_seps, "Supervised nulls", executor).items():
        scored[position][SUPERVISED] |= {"p_value": permutation_p_value(observed[position], null), "n_nulls": len(null)}
    return [
        {"gene": model.events[position].gene, "event": model.events[position].name, "method": method, **row}
        for position, methods in scored.items()
        for method, row in methods.items()
    ]


def _validate(model: ShiftModel, position: int) -> dict[str, dict[str, float]]:
    event = model.event(position)
    runs, folds = model.runs(event), Folds(event, model.settings.seed)
    values = runs.own_values()
    plain = runs.levels(values).shift
    # Whether high or low means altered is learned on the training folds too.
    directions = [np.sign(training.m_sep(plain)) for training in folds.training]
    rows = {}
    for method, shift in ("shift", plain), (SUPERVISED, supervised_shift(runs, values, folds)):
        absolute = np.abs(shift - np.median(shift[folds.whole.included]))
        rows[method] = _summary(folds.aurocs([direction * shift for direction in directions])) | {
            "absolute_auroc": float(np.mean(folds.aurocs([absolute] * FOLDS))),
            "m_sep": folds.whole.m_sep(shift),
        }
    rows[SUPERVISED]["rough_m_sep"] = folds.whole.m_sep(supervised_shift(runs, values, folds, ROUGH))
    near = [name for run in runs.both for name in model.names[run.side.neighbours]]
    for method, features in ("svm_all_genes", model.expression), ("svm_neighbourhood", model.expression.loc[near]):
        if len(features):
            rows[method] = _summary(folds.aurocs(_svm_scores(standardised(features.to_numpy()).T, folds)))
    return rows


def _summary(aurocs: list[float]) -> dict[str, float]:
    return {"auroc": float(np.mean(aurocs)), "auroc_sd": float(np.std(aurocs, ddof=1))}


def _svm_scores(features: np.ndarray, folds: Folds) -> list[np.ndarray]:
    """A linear support-vector machine with balanced classes, on rows of unit mean length."""
    features = np.ascontiguousarray(features, dtype=float) / np.sqrt(features.shape[1])
    machine = import_extra("sklearn.svm", "svm").LinearSVC(class_weight="balanced", dual=False)
    return [
        machine.fit(features[training.included], training.altered[training.included]).decision_function(features)
        for training in folds.training
    ]


def _random_m_seps(model: ShiftModel, key: Key) -> np.ndarray:
    """The selection is repeated on each random neighbourhood, or its gain would pass for signal."""
    event = model.event(key[0])
    runs, folds = model.runs(event), Folds(event, model.settings.seed)
    streams = (stream(model.settings.seed, "supervised", event.gene, number) for number in range(*key[1:]))
    return np.array(
        [folds.whole.m_sep(supervised_shift(runs, runs.random_values(random), folds, ROUGH)) for random in streams]
    )
