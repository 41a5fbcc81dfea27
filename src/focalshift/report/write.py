"""Everything that is derived from a result's tables: the figures, the exports and the page."""

import base64
import hashlib
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.backends.backend_pdf  # Loaded once, and not in each fork.
import matplotlib.backends.backend_svg  # noqa: F401

from focalshift.execution.forks import run_all
from focalshift.execution.settings import allocated_cpus
from focalshift.export.write import write_exports
from focalshift.plot import colours, findings, wording
from focalshift.report import inputs, summary
from focalshift.report.data import page_data
from focalshift.report.figures import Saved, figure_tasks, write_captions
from focalshift.report.methods.text import methods
from focalshift.report.terms import STANDINGS, TERMS
from focalshift.results.folder import REPORT
from focalshift.results.results import Results

HERE = Path(__file__).parent
SCRIPTS: tuple[str, ...] = ("elements", "store", "place", "saving", "tables", "charts")
SCRIPTS += ("lists", "function", "associations", "gene", "patient", "main")


def write_report(results: Results, folder: Path, *, png: bool = False, threads: int | None = None) -> None:
    """Write report.html, figures/ and exports/ into `folder`, on at most so many cores."""
    tasks: list[Callable[[], Any]] = [
        partial(write_exports, results, folder / "exports"),
        partial(page_data, results),
        partial(_texts, results),
    ]
    exports, data, texts, *drawn = run_all(
        [*tasks, *figure_tasks(results, folder / "figures", png=png)], threads or allocated_cpus()
    )
    figures = [figure for figure in drawn if figure]
    write_captions(figures, folder / "figures")
    (folder / REPORT).write_text(_page(results, texts, figures, exports, data), encoding="utf-8", newline="\n")


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        name: getattr(wording, name) for name in ("chance", "count", "percent", "probability", "signed")
    }
    templates.filters |= {"base64": _base64, "commas": "{:,.0f}".format}
    return templates


def _texts(results: Results) -> dict[str, Any]:
    """The sections that are written out, and what the rest of the page needs of them."""
    told, read = summary.summarise(results), inputs.describe(results)
    shared = {"record": results.record, "summary": told, "parts": told["parts"], "inputs": read}
    words = {"terms": TERMS, "standings": STANDINGS, "verdicts": findings.VERDICTS}
    templates = _templates()
    sections = {name: templates.get_template(f"{name}.html").render(shared | words) for name in ("summary", "inputs")}
    return {"sections": sections, "views": _views(results), "settings": read["settings"], "methods": methods(results)}


def _views(results: Results) -> list[str]:
    ranked = "drivers" in results.tables
    offered = {
        "genes": ranked,
        "regions": ranked and results.model("drivers") == "paper",
        "peaks": ranked and results.model("drivers") == "default" and "copy_number" in findings.assays(results),
        "function": ranked or "shift" in results.tables,
        "activity": "activity" in results.tables,
        "associations": "associations" in results.record["analyses"],
    }
    return ["summary", *filter(offered.get, offered), "patients", "figures", "inputs", "methods"]


def _page(results: Results, texts: dict[str, Any], figures: list[Saved], exports: list[str], data: bytes) -> str:
    scripts = [_read("vendor/tabulator.min.js"), "\n".join(_read(f"page/scripts/{name}.js") for name in SCRIPTS)]
    return (
        _templates()
        .get_template("report.html")
        .render(
            texts,
            record=results.record,
            figures=figures,
            exports=exports,
            data=_base64(data),
            colours=colours,
            styles=_read("vendor/tabulator_simple.min.css") + _read("page/report.css"),
            scripts=scripts,
            # Only these scripts may run, and nothing may be fetched.
            hashes=" ".join(f"'sha256-{_base64(hashlib.sha256(script.encode()).digest())}'" for script in scripts),
            licence=_read("vendor/LICENSE"),
        )
    )


def _read(name: str) -> str:
    """Without the pointer to a source map, which a browser's tools would try to fetch."""
    return re.sub(r"/[/*]# sourceMappingURL=.*", "", (HERE / name).read_text(encoding="utf-8"))


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
