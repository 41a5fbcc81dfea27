"""What a sample's name says: its patient, and whether it is a normal or a later tumour."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

BARCODE = re.compile(
    r"(TCGA-[A-Z0-9]{2}-[A-Z0-9]{4}|TARGET-\d\d-[A-Z0-9]{6})(?:-(\d\d)(?!\d)[A-Z]?(?:-.*)?|-(TP|TR|TM|TB|NB|NT)(?:-.*)?)?"
)
FIREHOSE_TYPES = {"TP": "01", "TR": "02", "TB": "03", "TM": "06", "NB": "10", "NT": "11"}
PRIMARY_TYPES = ("01", "03", "09")
TUMOUR_ENDING = re.compile(r"-(T|TUMOU?R)$")
NORMAL_ENDING = re.compile(r"(_N|[-_. ]NORMAL)$", re.I)
PAIRED_ENDING = re.compile(r"(.*[-\d])([NT])\d?")
# A tumour named with its normal, as callers name their output.
PAIR = re.compile(r"[-\d](T\d?|TUMOU?R)-.*\d.*-(N|NORMAL)$|-VS-|-TUMOU?R-NORMAL$")
MOST_REGIONS = 10


class Barcode(NamedTuple):
    patient: str
    type: str | None


@lru_cache(maxsize=1 << 16)
def spelling(name: str) -> str:
    """The name without what R and spreadsheets change: letter case, punctuation, an X before a digit, leading zeros."""
    plain = re.sub(r"[-_. \u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", name).upper())
    return re.sub(r"^X?0+(?=\d+$)|^X(?=\d)", "", plain)


@lru_cache(maxsize=1 << 16)
def barcode(name: str) -> Barcode | None:
    match = BARCODE.fullmatch(spelling(name))
    return match and Barcode(match[1], match[2] or FIREHOSE_TYPES.get(match[3]))


def patient_key(name: str) -> str:
    """Equal for the names under which files list one patient's tumour."""
    parsed = barcode(name) or barcode(TUMOUR_ENDING.sub("", spelling(name)))
    return parsed.patient if parsed else TUMOUR_ENDING.sub("", spelling(name))


def normals_among(names: Iterable[str]) -> set[str]:
    """By TCGA's sample type, by `_N`, or by an N where another name has a T."""
    pairs = {name: PAIRED_ENDING.fullmatch(spelling(name)) for name in names}
    with_tumour = {match[1] for match in pairs.values() if match and match[2] == "T"}
    # In a series that runs A, B, C, an N is only a letter.
    lettered = Counter(spelling(name)[:-1] for name in pairs if re.search("-[A-MO-Z]$", spelling(name)))
    normals = set()
    for name, match in pairs.items():
        if parsed := barcode(name):
            is_normal = "10" <= (parsed.type or "") <= "29"
        elif lettered[spelling(name)[:-1]] > MOST_REGIONS or PAIR.search(spelling(name)):
            is_normal = False
        else:
            is_normal = bool(NORMAL_ENDING.search(name) or (match and match[2] == "N" and match[1] in with_tumour))
        if is_normal:
            normals.add(name)
    return normals
