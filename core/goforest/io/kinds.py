"""What kind of file this is, judged by its content."""

import re
from collections.abc import Collection

from goforest.errors import InputError
from goforest.io.files import PACKED_SUFFIX, InputFile
from goforest.io.headers import is_column_name
from goforest.io.text import GO_ID

TABLES = ("table", "workbook", "parquet")
_DESCRIPTIONS = {
    "empty": "empty",
    "html": "a web page (HTML), as a failed download leaves",
    "lfs": "a Git LFS pointer, not the file that it points to",
    "xml": "an XML or OWL file",
    "json": "a JSON file",
    "pdf": "a PDF document",
    "rtf": "a rich text (RTF) document",
    "packed": "packed with 7-Zip or tar, or packed twice; only gzip, bzip2, xz, zstd and zip are read",
    "binary": "a binary file",
    "fasta": "a FASTA file of sequences",
    "eco": "a table that maps ECO IDs to GO evidence codes",
    "gpi": "a GPI file, which names genes but has no annotations",
    "obo": "an OBO ontology",
    "gaf": "a GAF annotation file",
    "gpad": "a GPAD annotation file",
    "gene2go": "NCBI's gene2go annotation file",
    "gmt": "a GMT file of gene sets",
    "arff": "an ARFF matrix",
    "workbook": "a spreadsheet",
    "parquet": "a Parquet table",
    "table": "a table or plain text",
}
_MAGIC = {
    "workbook": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "parquet": (b"PAR1\x15",),
    "pdf": (b"%PDF",),
    "rtf": (b"{\\rtf",),
    "packed": (b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"\x1f\x8b"),
}
_FIRST_LINE = {
    "lfs": r"version https://git-lfs",
    "html": r"(?i)<(!doctype html|html|head|body)",
    "xml": r"<(\?xml|rdf)",
    "json": r'[\[{]\s*($|[\[{]|"[^"]*":)',
    "fasta": r">\S+.*\n[A-Za-z*]{30}",
}
_ANY_LINE = {
    "obo": r"format-version:|\[Term\]",
    "arff": r"(?i:[ \t]*@(relation|attribute)\s)",
    "gpi": r"!\s*gpi-version",
    "eco": r"ECO:\d{7}\t[A-Z]{2,3}\b",
    "gene2go": rf"#tax_id\tGeneID\tGO_ID|\d+\t\d*\t{GO_ID}\t(.*\t){{4}}(Function|Process|Component)",
    "gaf": r'"?!\s*gaf-version|([^\t\n]*\t){4}\w+:\d+\t[^\t\n]*\t[A-Z]{2,3}\t[^\t\n]*\t[A-Z]?'
    r'(\t[^\t\n]*){3}\t"?(?i:(ncbi)?taxon)',
    "gpad": r"!\s*gpad?-version|([^\t\n]*\t){3}GO:\d+\t[^\t\n]*\tECO:\d+",
}


def kind_of(file: InputFile) -> str:
    start = file.start
    for kind, magics in _MAGIC.items():
        if start.startswith(magics):
            return kind
    if start[257:262] == b"ustar":
        return "packed"
    text = "\n".join(line[:2000] for line in file.head[:500])
    if not text:
        return "empty"
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", text[:4000])) > 2 + len(text[:4000]) / 50:
        return "binary"
    for kind, pattern in _FIRST_LINE.items():
        if re.match(pattern, text.lstrip(), re.MULTILINE):
            return kind
    for kind, pattern in _ANY_LINE.items():
        if re.search(f"^(?:{pattern})", text, re.MULTILINE):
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
