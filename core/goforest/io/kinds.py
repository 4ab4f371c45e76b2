"""What kind of file this is, judged by its content."""

import re
from collections.abc import Collection

from goforest.errors import InputError
from goforest.io.files import PACKED_SUFFIX, InputFile
from goforest.io.headers import is_column_name
from goforest.io.text import GO_ID

TABLES = ("table", "workbook", "parquet")
# Each kind's description and its sign, in the order in which they are tried. A binary kind's sign matches the
# first bytes, and a text kind's the start of a line; \A ties it to the first line.
_BINARY = {
    "workbook": ("a spreadsheet", rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "parquet": ("a Parquet table", rb"PAR1\x15"),
    "pdf": ("a PDF document", rb"%PDF"),
    "rtf": ("a rich text (RTF) document", rb"\{\\rtf"),
    "packed": (
        "packed with 7-Zip or tar, or packed twice; only gzip, bzip2, xz, zstd and zip are read",
        rb"BZh9|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|\x1f\x8b|(?s:.{257})ustar",
    ),
}
_TEXT = {
    "lfs": ("a Git LFS pointer, not the file that it points to", r"\A\s*version https://git-lfs"),
    "html": ("a web page (HTML), as a failed download leaves", r"\A\s*(?i:<(!doctype html|html|head|body))"),
    "xml": ("an XML or OWL file", r"\A\s*<(\?xml|rdf)"),
    "json": ("a JSON file", r'\A\s*[\[{]\s*($|[\[{]|"[^"]*":)'),
    "fasta": ("a FASTA file of sequences", r"\A\s*>\S+.*\n[A-Za-z*]{30}"),
    "obo": ("an OBO ontology", r"format-version:|\[Term\]"),
    "arff": ("an ARFF matrix", r"(?i:[ \t]*@(relation|attribute)\s)"),
    "gpi": ("a GPI file, which names genes but has no annotations", r"!\s*gpi-version"),
    "eco": ("a table that maps ECO IDs to GO evidence codes", r"ECO:\d{7}\t[A-Z]{2,3}\b"),
    "gene2go": (
        "NCBI's gene2go annotation file",
        rf"#tax_id\tGeneID\tGO_ID|\d+\t\d*\t{GO_ID}\t(.*\t){{4}}(Function|Process|Component)",
    ),
    "gaf": (
        "a GAF annotation file",
        r'"?!\s*gaf-version|([^\t\n]*\t){4}\w+:\d+\t[^\t\n]*\t[A-Z]{2,3}\t[^\t\n]*\t[A-Z]?'
        r'(\t[^\t\n]*){3}\t"?(?i:(ncbi)?taxon)',
    ),
    "gpad": ("a GPAD annotation file", r"!\s*gpad?-version|([^\t\n]*\t){3}GO:\d+\t[^\t\n]*\tECO:\d+"),
}
_DESCRIPTIONS = {kind: description for kind, (description, _) in (*_BINARY.items(), *_TEXT.items())}
_DESCRIPTIONS |= {"empty": "empty", "binary": "a binary file", "gmt": "a GMT file of gene sets"}
_DESCRIPTIONS |= {"table": "a table or plain text"}
_CONTROL_SHARE = 0.02  # text has at most a stray control character, and random bytes have 9%


def kind_of(file: InputFile) -> str:
    for kind, (_, magic) in _BINARY.items():
        if re.match(magic, file.start):
            return kind
    text = "\n".join(line[:2000] for line in file.head[:500])
    if not text:
        return "empty"
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", text[:4000])) > 2 + _CONTROL_SHARE * len(text[:4000]):
        return "binary"
    for kind, (_, sign) in _TEXT.items():
        if re.search(f"^(?:{sign})", text, re.MULTILINE):
            return kind
    return "gmt" if re.search(rf"(?i)\.gmt(\.txt)?{PACKED_SUFFIX}?$", file.name) else "table"


def require_kind(file: InputFile, kinds: Collection[str], wanted: str) -> str:
    """The file's kind, which must be one of `kinds`; `wanted` describes those."""
    kind = kind_of(file)
    if kind not in kinds:
        raise InputError(f"{file.name} is {_DESCRIPTIONS[kind]}. What is needed here is {wanted}.")
    return kind


def looks_like_gmt(file: InputFile) -> bool:
    """Whether a text file has a row per set: a name, a description, and then identifiers."""
    rows = [line.rstrip().split("\t") for line in file.head[:200] if not line.startswith("#")]
    members = [cell for row in rows for cell in row[2:]]
    if not members or sum(map(is_column_name, rows[0])) or any("GO:" in cell for cell in members):
        return False
    descriptions = [row[1] for row in rows if len(row) > 1 and "GO:" in row[1]]
    return (
        max(map(len, rows)) > 3
        and len({row[0] for row in rows}) > len(rows) / 2
        and all(text.count("GO:") == 1 for text in descriptions)
        and sum(not re.fullmatch(r"\w[^ ]*", cell) for cell in members) < len(members) / 20
    )
