import errno
import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest

from focalshift import FocalshiftError, Results, open_results
from focalshift.results import tsv
from focalshift.results.folder import claimed, redecorate
from focalshift.results.results import FORMAT_VERSION
from focalshift.results.tsv import plain


def result(**tables):
    return Results({name: plain(pd.DataFrame(t)) for name, t in tables.items()}, {"format_version": FORMAT_VERSION})


def publish(folder, results, decorate=None):
    with claimed(folder) as place:
        place.publish(results, set(), decorate)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def draw(results, folder):
    (folder / "figures").mkdir()
    (folder / "figures/a.svg").write_text(str(len(results.tables)))


@pytest.mark.parametrize("awkward", ["plain", 'a "b"\tc\nd'])
def test_tables_read_back_as_they_were(tmp_path, awkward):
    columns = {
        "sample": ["007", "NA", awkward, None],
        "rank": [1, 2, 3, 4],
        "p": [1e-300, np.nan, 1 / 3, 2.0],
        awkward + "é": np.array([0.1, np.inf, 0, np.nan], np.float32),
        "altered": [True, False, True, True],
    }
    written = result(full=columns, empty=pd.DataFrame(columns).head(0))
    publish(tmp_path, written)
    for name, table in open_results(tmp_path).tables.items():
        pd.testing.assert_frame_equal(table, written.tables[name], check_exact=True)


def test_a_new_result_replaces_the_old_and_leaves_the_users_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    publish(tmp_path, result(old={"a": [1]}), draw)
    publish(tmp_path, result(new={"a": [2]}))
    assert set(contents(tmp_path)) == {"notes.txt", "new.tsv", "run.json"}


def test_a_users_file_is_never_overwritten(tmp_path):
    (tmp_path / "drivers.tsv").write_text("mine")
    with pytest.raises(FocalshiftError, match="not written by focalshift"):
        publish(tmp_path, result(other={"a": [1]}, drivers={"a": [1]}))
    assert contents(tmp_path) == {"drivers.tsv": b"mine"}


def test_a_failure_leaves_everything_as_it_was(tmp_path):
    def fail(results, folder):
        draw(results, folder)
        raise KeyboardInterrupt

    publish(tmp_path / "earlier", result(drivers={"a": [1]}))
    before = contents(tmp_path)
    for folder in ("earlier", "new/deep"):
        with pytest.raises(KeyboardInterrupt):
            publish(tmp_path / folder, result(drivers={"a": [2]}), fail)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("moves", range(4))
def test_a_result_cut_short_while_moving_in_opens_whole(tmp_path, monkeypatch, moves):
    publish(tmp_path, result(a={"x": [1]}, b={"x": [1]}, gone={"x": [1]}))
    move, allowed = shutil.move, iter(range(moves))

    def dying(source, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return move(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "move", dying)
        with pytest.raises(KeyboardInterrupt):
            publish(tmp_path, result(a={"x": [2]}, b={"x": [2]}), draw)
    assert {name: table.x[0] for name, table in open_results(tmp_path).tables.items()} == {"a": 2, "b": 2}
    assert set(contents(tmp_path)) == {"a.tsv", "b.tsv", "figures", "figures/a.svg", "run.json"}


def test_two_runs_cannot_share_a_folder(tmp_path):
    with claimed(tmp_path), pytest.raises(FocalshiftError, match="Another run"):
        publish(tmp_path, result(a={"x": [1]}))


def test_derived_files_are_rebuilt_without_touching_the_tables(tmp_path):
    publish(tmp_path, result(a={"x": [1]}))
    written = (tmp_path / "a.tsv").stat().st_ino
    redecorate(tmp_path, draw)
    assert (tmp_path / "figures/a.svg").read_text() == "1"
    assert (tmp_path / "a.tsv").stat().st_ino == written


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "later focalshift"), ({"files": ["../x"]}, "outside"), ({"layouts": 1}, "damaged")],
)
def test_a_record_that_cannot_be_trusted_is_refused(tmp_path, change, message):
    publish(tmp_path, result(a={"x": [1]}))
    record = tmp_path / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | change))
    with pytest.raises(FocalshiftError, match=message):
        open_results(tmp_path)


@pytest.mark.parametrize("obstacle", ["file", "dead link", "folder"])
def test_what_is_in_the_way_stops_the_result_before_any_of_it_moves(tmp_path, obstacle):
    publish(tmp_path, result(a={"x": [1]}))
    if obstacle == "file":
        (tmp_path / "figures").write_text("mine")
    elif obstacle == "dead link":
        (tmp_path / "figures").symlink_to(tmp_path / "nowhere")
    else:
        (tmp_path / "figures/a.svg").mkdir(parents=True)
    before = contents(tmp_path)
    with pytest.raises(FocalshiftError, match=r"figures.* exists and was not written"):
        publish(tmp_path, result(a={"x": [2]}), draw)
    assert contents(tmp_path) == before


def test_figures_may_be_a_link_to_another_disk(tmp_path, monkeypatch):
    def rename(source, target, rename=os.rename):
        if str(target).endswith(".svg"):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(source, target)

    for folder in "out", "other":
        (tmp_path / folder).mkdir()
    (tmp_path / "out/figures").symlink_to(tmp_path / "other")
    monkeypatch.setattr(os, "rename", rename)
    publish(tmp_path / "out", result(a={"x": [2]}), draw)
    assert contents(tmp_path / "other") == {"a.svg": b"1"}
    assert open_results(tmp_path / "out").tables["a"].x[0] == 2


def test_a_full_disk_names_the_folder_and_keeps_the_earlier_result(tmp_path):
    def fill(results, folder):
        try:
            raise OSError(errno.ENOSPC, "No space left on device")
        except OSError as error:
            raise RuntimeError("the workbook") from error

    publish(tmp_path, result(a={"x": [1]}))
    before = contents(tmp_path)
    with pytest.raises(FocalshiftError, match=f"disk is full: {tmp_path}"):
        publish(tmp_path, result(a={"x": [2]}), fill)
    assert contents(tmp_path) == before


def test_a_table_that_was_joined_to_an_empty_one_is_written_as_it_is(tmp_path):
    rows = pd.DataFrame({"gene": ["TP53", "RB1"], "n": [1, 2]})
    publish(tmp_path, result(joined=pd.concat([rows.head(0), rows]), empty=pd.concat([rows.head(0)] * 2)))
    assert (tmp_path / "joined.tsv").read_bytes() == b"gene\tn\nTP53\t1\nRB1\t2\n"
    assert (tmp_path / "empty.tsv").read_bytes() == b"gene\tn\n"


@pytest.mark.parametrize("label", ["é b", "", 'a "b"'])
@pytest.mark.parametrize("threads", [1, 2])
def test_a_matrix_is_written_as_any_table_is(tmp_path, monkeypatch, label, threads):
    monkeypatch.setattr(tsv, "BLOCK", 8)
    matrix = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 3)).astype(np.float32), columns=list("abc"))
    matrix.iloc[1], matrix.iloc[2] = np.nan, [np.inf, 0, 1e-30]
    matrix.insert(0, "entity", [*"ABCDEFGH", label])
    layout = tsv.write_table(matrix, tmp_path / "matrix.tsv", threads)
    tsv.write_table(matrix.assign(last=True), tmp_path / "table.tsv")
    table = (tmp_path / "table.tsv").read_bytes().replace(b"\tlast", b"").replace(b"\ttrue", b"")
    assert (tmp_path / "matrix.tsv").read_bytes() == table
    pd.testing.assert_frame_equal(tsv.read_table(tmp_path / "matrix.tsv", layout), matrix, check_exact=True)
