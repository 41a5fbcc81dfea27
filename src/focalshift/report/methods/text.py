"""A paragraph for the cohort and for each analysis, and the works that they cite."""

from collections.abc import Iterator

from focalshift.report.methods import associations, cohort, drivers, expression
from focalshift.report.methods.references import cited_in
from focalshift.results.results import Results


def methods(results: Results) -> dict[str, list[str]]:
    paragraphs = [text for sentences in _parts(results) if (text := " ".join(sentences))]
    return {"paragraphs": paragraphs, "references": cited_in(" ".join(paragraphs))}


def _parts(results: Results) -> Iterator[Iterator[str]]:
    yield cohort.read(results)
    if "drivers" in results.tables:
        yield drivers.ranking(results)
    if "alterations" in results.tables:
        yield drivers.alterations(results)
    if "shift" in results.tables:
        yield expression.shift(results)
    if "activity" in results.tables:
        yield expression.activity(results)
    yield expression.placed(results)
    if "associations" in results.record["analyses"]:
        yield associations.tests(results)
