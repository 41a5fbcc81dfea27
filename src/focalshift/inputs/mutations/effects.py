"""The effect of a mutation, from the vocabularies of MAF, the Sequence Ontology and ANNOVAR."""

import re
from functools import lru_cache

import pandas as pd
import pyarrow.compute as pc

from focalshift.inputs.tables.cells import key, strings
from focalshift.inputs.tables.distinct import categories

SEVERITY = ("frameshift", "nonsense", "splice", "other", "inframe", "missense", "silent", "noncoding", "fusion")
EFFECT = categories(SEVERITY)
# The first that matches a term, lower case and without punctuation, gives its effect.
TERMS = (
    ("fusion", r"^fusion$"),
    ("noncoding", r"splice(region|donorregion|donor5th|polypyr|sitereg|branch)|ncrna|noncoding|denovostart|utr"),
    ("inframe", r"inframe|nonframeshift|proteinaltering|codon(insertion|deletion)|^itd$|internaltandem"),
    ("frameshift", r"frameshift"),
    ("nonsense", r"nonsense(?!mediated)|stopgain|^truncat|transcriptablation"),
    ("splice", r"splic|exonloss|exon\d*skip"),
    ("missense", r"missense|nonsynonymous|rareaminoacid"),
    (
        "other",
        r"nonstop|readthrough|(stop|start)(los|codon)|translationstart|initiatorcodon|nonsilent|^indel$|multihit",
    ),
    ("silent", r"silent|synonymous|stopretained|startretained"),
    (
        "noncoding",
        r"intron|flank|^igr$|intergenic|intragenic|upstream|downstream|^(linc|mi|sn|sno)?rna|mirna|regulatory|tfbind|tfbs|promoter",
    ),
)
# Terms that say where a mutation lies, or that its annotator gave up, and leave its effect open.
UNDECIDED = re.compile(
    r"unknown|couldnotdetermine|targetedregion|exon(ic|region|variant)|codingsequence|sequence(feature|variant)|contact"
    r"|structuralinteraction|terminalcodon|feature|transcript|genevariant|fusion|nmd|nonsensemediated|^none$"
)
CHANGES = (
    ("frameshift", r"fs"),
    ("splice", r"splice"),
    ("other", r"ext|^(p\.)?(\*|Ter)\d|^(p\.)?M1[A-LN-Z?]$"),
    ("nonsense", r"\d(\*|X|Ter)$"),
    ("inframe", r"del|ins|dup"),
    ("silent", r"=|%3D|^(p\.)?(?P<same>[A-Za-z]+)\d+(?P=same)$"),
    ("missense", r"^(p\.)?[A-Za-z]{1,3}\d+[A-Za-z]{1,3}$"),
)
SHORT_CHANGE = r"^p\.[A-Z*]\d([\dA-Z*=?_]|fs|del|ins|dup|ext|_splice)*$"
AMINO_ACIDS = dict(
    zip(
        "Ala Arg Asn Asp Cys Gln Glu Gly His Ile Leu Lys Met Phe Pro Ser Thr Trp Tyr Val Ter %3D".split(),  # noqa: SIM905
        "ARNDCQEGHILKMFPSTWYV*=",
        strict=True,
    )
)


@lru_cache(maxsize=4096)
def effect_of(terms: str) -> str | None:
    """The most severe effect among the terms; None if none is known."""
    found = (_first(TERMS, key(term)) for term in re.split(r"[&,;+|]", terms))
    return min(filter(None, found), key=SEVERITY.index, default=None)


def effect_of_change(change: str) -> str:
    return _first(CHANGES, change) or "other"


def _first(patterns: tuple[tuple[str, str], ...], text: str) -> str | None:
    return next((effect for effect, pattern in patterns if re.search(pattern, text)), None)


def short_changes(changes: pd.Series) -> pd.Series:
    """As `p.R175H`, from that, `R175H`, `ENSP...:p.Arg175His` or ANNOVAR's list of transcripts."""
    given = strings(changes)
    other = pc.invert(pc.match_substring_regex(given, SHORT_CHANGE)).fill_null(False)
    cells = pc.replace_substring_regex(given.filter(other), r"^(?:.*?\bp\.)?\(?([^,;:()]*).*$", r"\1")
    if pc.any(pc.match_substring_regex(cells, r"[A-Z][a-z]{2}\d|%3D")).as_py():
        for long, short in AMINO_ACIDS.items():
            cells = pc.replace_substring(cells, long, short)
    cells = pc.if_else(pc.match_substring_regex(cells, r"^[A-Z*]*-?\d"), cells, None)
    short = pc.replace_with_mask(given, other, pc.binary_join_element_wise("p.", cells, ""))
    return short.to_pandas().set_axis(changes.index)


def transcript_order(accession: str) -> tuple[bool, int, str]:
    """Where none is marked canonical, a gene's oldest curated transcript has the numbering that papers use."""
    name = accession.partition(".")[0]
    return name.startswith("X"), len(name), name
