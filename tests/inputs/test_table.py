import bz2
import gzip
import lzma
import os

import pandas as pd
import pytest

from focalshift.errors import FocalshiftError
from focalshift.inputs.tables import limits, table
from focalshift.inputs.tables.table import GENE, SAMPLE, START, read_table

COLUMNS = {"sample": SAMPLE, "gene": GENE, "start": START, "weight": ("weight",)}
CLEAN = "sample\tgene\tstart\tweight\nA\tTP53\t7668402\t-0.5\nB é\tRB1\t1200\t1234.25\n"
EXPECTED = [["A", "TP53", 7668402, -0.5], ["B é", "RB1", 1200, 1234.25]]
SAVED = {
    "clean": CLEAN,
    "commas": CLEAN.replace("\t", ","),
    "pipes": CLEAN.replace("\t", "|"),
    "decimal commas": CLEAN.replace("\t", ";").replace(".", ","),
    "thousands commas": CLEAN.replace("7668402", "7,668,402").replace("12", "1,2"),
    "thousands points": CLEAN.replace(".", ",").replace("7668402", "7.668.402").replace("12", "1.2"),
    "thousands spaces": CLEAN.replace("7668402", "7\xa0668\xa0402"),
    "exponents": CLEAN.replace("1200", "1.2e+03"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "header in words": CLEAN.replace("sample\tgene", "Sample ID\tHUGO symbol "),
    "header as a comment": "#" + CLEAN,
    "title": "Table S1\t\t\t\n\nExported by\tme\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace("\t", ";"),
    "groups above the header": "who\t\twhere\t\n" + CLEAN,
    "comments and empty rows": "# v1\n" + CLEAN.replace("\nB", "\n\n\t\t\t\n  \n# note\nB"),
    "two files joined": CLEAN.replace("\nB", "\nsample\tgene\tstart\tweight\nB"),
    "totals": CLEAN + "Total\t\t7669602\t1233.75\n",
    "quoted": "".join('"' + line.replace("\t", '","') + '"\n' for line in CLEAN.splitlines()),
    "spaces after separators": CLEAN.replace("\t", ", "),
    "aligned by spaces": CLEAN.replace("B é", '"B é"').replace("\t", "   "),
    "separator after each row": CLEAN.replace("5\n", "5\t\n"),
    "row names from R": CLEAN.replace("\nA", "\n1\tA").replace("\nB", "\n2\tB"),
    "stray quotation marks": CLEAN.replace("\n", '\t"5 prime\n', 2).replace("25\n", '25\tsize 3"\n'),
    "separator in a note": CLEAN.replace("\t", ",").replace("weight", "weight,note").replace("5\n", '5,"a, ""b"""\n'),
    "line break in a name": CLEAN.replace("B é", '"B\né"'),
    "line break in a note": CLEAN.replace("weight", "weight\tnote").replace("-0.5", '-0.5\t"two\nlines"'),
}


def values(source):
    return read_table(source, COLUMNS, numbers=["weight"], whole=["start"]).to_numpy().tolist()


@pytest.mark.parametrize("how", SAVED)
def test_a_table_is_the_same_however_it_was_saved(write, how):
    assert values(write("table.txt", SAVED[how].encode())) == EXPECTED


@pytest.mark.parametrize(("ending", "module"), [("GZ", gzip), ("bgz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files_are_read_whole_or_refused(write, ending, module):
    packed = module.compress(CLEAN.encode())
    assert values(write(f"table.{ending}", packed)) == EXPECTED
    with pytest.raises(FocalshiftError, match="cut off"):
        values(write(f"cut.{ending}", packed[:-6]))


def test_frames_parquet_and_workbooks(tmp_path):
    frame = pd.DataFrame(EXPECTED, columns=list(COLUMNS))
    frame.to_parquet(tmp_path / "table.parquet")
    with pd.ExcelWriter(tmp_path / "table.xlsx") as book:
        pd.DataFrame({"Read me": ["Made in March"] * 30}).to_excel(book, sheet_name="notes", index=False)
        frame.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
    for source in (frame, frame.set_index("sample"), tmp_path / "table.parquet", tmp_path / "table.xlsx"):
        assert values(source) == EXPECTED


def test_blocks_do_not_change_rows_or_line_numbers(write, monkeypatch):
    path = write("table.tsv", "# note\n" * 5 + CLEAN + "\nC\tMYC\t5\t1\n" * 20)
    whole = read_table(path, COLUMNS)
    monkeypatch.setattr(table, "BLOCK", 16)
    pd.testing.assert_frame_equal(read_table(path, COLUMNS), whole)
    assert whole.index[:3].tolist() == [7, 8, 10]


def test_the_headers_of_joined_files_are_found(write):
    joined = table.open_table(write("table.tsv", "# v1\n" + CLEAN + "# v1\n" + CLEAN), SAMPLE)
    assert joined.read(COLUMNS).index.tolist() == [3, 4, 7, 8]
    assert joined.headers == {2, 6}


def test_short_rows_keep_their_place(write):
    rows = read_table(write("table.csv", "sample,gene,start\nA,x\nB,y,5\nC\nD,z,7\n"), COLUMNS, optional=COLUMNS)
    assert rows.fillna("").reset_index().to_numpy().tolist() == [
        [2, "A", "x", ""],
        [3, "B", "y", "5"],
        [4, "C", "", ""],
        [5, "D", "z", "7"],
    ]


@pytest.mark.parametrize("name", ["#1", "@home", "=1+1", "007"])
def test_odd_names_stay_as_they_are(write, name):
    assert values(write("table.tsv", CLEAN.replace("\nA", f"\n{name}")))[0][0] == name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (CLEAN.splitlines()[0], "header but no rows"),
        (CLEAN.replace("weight", "w"), "no weight column.*sample, gene, start, w"),
        (CLEAN.replace("-0.5", "about 3"), "line 2, column weight: 'about 3' is not a number"),
        (CLEAN.replace("1200", "12.5"), "line 3, column start: '12.5' is not a whole number"),
        (CLEAN.replace("-0.5", "1,234").replace("1234.25", "7"), "line 2.*'1,234' may mark decimals or thousands"),
        (CLEAN.replace("-0.5", "4.782").replace("1234.25", "653"), "line 2.*'4.782' may mark decimals or thousands"),
        (CLEAN.replace("RB1", ""), "line 3: the gene is missing"),
        (CLEAN[:-12], "line 3 has 3 cells.*cut off"),
        (CLEAN + "C\tMYC\t1\t2\t3\t4\n", "line 4 has 6 cells"),
        (SAVED["commas"].replace("-0.5", '"-0.5'), "line 2: a quotation mark is never closed"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("latin-1"), "line 3.*not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_place(write, content, message):
    with pytest.raises(FocalshiftError, match=message):
        values(write("table.tsv", content))


def test_what_is_not_a_table_file_is_refused(tmp_path, write):
    os.mkfifo(tmp_path / "pipe")
    for source, message in [
        (tmp_path / "absent.tsv", "does not exist"),
        (tmp_path / "pipe", "cannot be read twice"),
        (write("all.tar.gz", b"x"), "Unpack it"),
        (write("book.xlsx", CLEAN), "damaged"),
        (write("table.parquet", CLEAN), "damaged"),
        ({"gene": []}, "is a dict"),
    ]:
        with pytest.raises(FocalshiftError, match=message):
            values(source)


@pytest.mark.parametrize("limit", ["rows", "columns", "bytes after decompression", "characters in a line"])
def test_limits_are_enforced(write, monkeypatch, limit):
    path = write("table.tsv.gz", CLEAN + f"{'C' * 70_000}\tMYC\t5\t1\n" * 3)
    monkeypatch.setitem(limits.LIMITS, limit, 3 if limit in ("rows", "columns") else 2000)
    with pytest.raises(FocalshiftError, match=f"more than .* {limit}"):
        values(path)


@pytest.mark.parametrize("size", [16, 50, 1 << 20])
def test_rows_keep_their_lines_after_a_quoted_line_break(write, monkeypatch, size):
    monkeypatch.setattr(table, "BLOCK", size)
    text = "sample,gene,note\n" + 'A,MYC,"a long note that takes\ntwo lines"\nTotal,RB1,\n' * 3 + "Total,,\n\n"
    for mark in ",\t":
        rows = read_table(write("table.txt", text.replace(",", mark)), {"sample": SAMPLE, "gene": GENE})
        assert rows.index.tolist() == [2, 4, 5, 7, 8, 10]
        assert rows["gene"].tolist() == ["MYC", "RB1"] * 3


@pytest.mark.parametrize(
    ("header", "last", "warned"),
    [
        ("gene | sample", "MYC | P1", True),
        ("gene | sample", "MYC | P13", False),
        ("gene | sample", "MYC | P1\n", False),
        ("gene | sample | unread", "MYC | P1 | x", False),
    ],
)
def test_a_last_line_without_an_end_is_doubted_only_if_a_value_looks_cut(read, write, header, last, warned):
    more = " | words" * ("unread" in header)
    path = write("calls.tsv", f"{header}\nTP53 | P11{more}\nRB1 | P12{more}\n{last}")
    assert any("cut off" in warning for warning in read(mutations=path).summary["warnings"]) == warned
