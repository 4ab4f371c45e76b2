"""GAF, GPAD and gene2go: one annotation a line, streamed in blocks."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from goforest.data.annotations.evidence import ECO_CODES, NEGATION
from goforest.data.annotations.organisms import describe_taxon, taxon_numbers, usual_taxon
from goforest.data.annotations.records import (
    ID,
    NEGATED,
    SYNONYM,
    Annotations,
    alias_table,
    gene_table,
    link_table,
    merge_genes,
    row_notes,
)
from goforest.data.dataset import Source
from goforest.data.ontology.graph import GO_CREDIT
from goforest.errors import InputError
from goforest.io.files import InputFile
from goforest.io.notes import Note
from goforest.io.text import matches, split_cells
from goforest.phrases import count, some

MAX_ANNOTATIONS = 20_000_000
EVERY_TAXON = "all"
_MAIN_TAXON = 0.9  # of the rows; a species' GAF also has a few for its viruses and strains
# The column of each field, from 0.
_LAYOUTS = {
    "gaf": {"db": 0, "id": 1, "symbol": 2, "qualifier": 3, "term": 4, "evidence": 6, "name": 9}
    | {"synonyms": 10, "kind": 11, "taxon": 12, "product": 16},
    "gpad": {"db": 0, "id": 1, "qualifier": 2, "term": 3, "evidence": 5},
    "gpad 2": {"id": 0, "qualifier": 1, "term": 3, "evidence": 5},
    "gene2go": {"taxon": 0, "id": 1, "term": 2, "evidence": 3, "qualifier": 4},
}
_GPAD_2 = re.compile(r"!\s*gpad-version:\s*2|\S+:\S+\t(NOT)?\t")  # its header, or a row with a prefixed ID
_GENE_FIELDS = ("db", "id", "symbol", "name", "synonyms", "kind", "taxon", "product")
_SHORT = "with too few columns"
_NAMELESS = "without a gene ID or a term ID"
_OTHER_TAXON = "for another taxon"


def read_associations(file: InputFile, kind: str, taxon: str | None) -> Annotations:
    """The annotations of one taxon (or of EVERY_TAXON)."""
    head = "\n".join(line for line in file.head if line.startswith("!"))
    if kind == "gpad" and any(map(_GPAD_2.match, file.head)):
        kind = "gpad 2"
    layout = _LAYOUTS[kind]
    if taxon and "taxon" not in layout:
        raise InputError(f"{file.name} is a GPAD file, which names no taxon to filter by.")
    wanted = usual_taxon(taxon) if taxon and taxon != EVERY_TAXON else None
    taxa: Counter[str] = Counter()
    skipped: Counter[str] = Counter()
    genes, links, total = [], [], 0
    for block in file.blocks():
        lines = pc.split_pattern(pa.array([block], pa.large_string()), "\n").flatten()
        lines = lines.filter(pc.invert(pc.match_substring_regex(lines, r'^(?:"?[!#]|\s*$)')))
        if kind == "gene2go" and wanted:  # a tiny share of the lines, so the others are never split
            if not total:
                taxa.update(_counts(pc.list_element(pc.split_pattern(lines, "\t", max_splits=1), 0)))
            own = lines.filter(pc.match_substring_regex(lines, f"^(?:{'|'.join(taxon_numbers(wanted))})\t"))
            skipped[_OTHER_TAXON] += len(lines) - len(own)
            lines = own
        rows = _fields(lines, layout, skipped)
        if "taxon" in layout:
            taxa.update(_counts(rows["taxon"]))
        if wanted:
            own = rows.filter(pc.equal(rows["taxon"], wanted))
            skipped[_OTHER_TAXON] += len(rows) - len(own)
            rows = own
        if kind == "gene2go" and not taxon:
            _require_one_taxon(file, taxa, share=1)
        total += len(rows)
        if total > MAX_ANNOTATIONS:
            raise InputError(
                f"{file.name} has over {MAX_ANNOTATIONS:,} annotations, the limit. Choose a taxon."
            )
        fields = [name for name in _GENE_FIELDS if name in layout]
        genes.append(rows.group_by(fields, use_threads=False).aggregate([([], "count_all")]))
        negated = _by_value(rows["qualifier"], lambda values: pa.array(matches(values, NEGATION)))
        skipped[NEGATED] += pc.sum(negated).as_py() or 0
        positive = rows.select(["id", "term", "evidence", "qualifier"]).filter(pc.invert(negated))
        links.append(pa.table({name: positive[name].dictionary_encode() for name in positive.column_names}))

    if not total and wanted and taxa:
        raise InputError(f"{file.name} has no rows for taxon {wanted}. It has {_listed(taxa)}.")
    if not total and skipped[_NAMELESS]:
        raise InputError(f"{file.name} has only rows {_NAMELESS}.")
    if not total or skipped[_SHORT] > total:
        raise InputError(
            f"{file.name} has no annotation rows with tab-separated columns as its format requires."
        )
    if not taxon:
        _require_one_taxon(file, taxa, share=_MAIN_TAXON)
    date = re.search(r"(?i)(?:date.generated|generated|date)[^\n\d]*(\d{4})[-/]?(\d\d)[-/]?(\d\d)", head)
    source = Source("Annotations", file.name, "-".join(date.groups()) if date else "", GO_CREDIT)
    notes = row_notes(file.name, total - skipped[NEGATED], skipped)
    notes = [note._replace(warning=_SHORT in note.text) for note in notes]
    annotations = _assemble(pa.concat_tables(genes), pa.concat_tables(links), source, notes)
    return replace(annotations, taxa=frozenset([wanted] if wanted else taxa))


def _fields(lines: pa.Array, layout: dict[str, int], skipped: Counter[str]) -> pa.Table:
    """The named fields of the lines that are annotations."""
    lists = pc.split_pattern(lines, "\t")
    offsets, cells = np.asarray(lists.offsets), lists.flatten()
    starts, lengths = offsets[:-1], np.diff(offsets)
    needed = max(layout["evidence"], layout["qualifier"]) + 1
    skipped[_SHORT] += int((lengths < needed).sum())
    starts, lengths = starts[lengths >= needed], lengths[lengths >= needed]
    fields = {
        name: pc.ascii_trim(cells.take(pa.array(starts + column, mask=lengths <= column)).fill_null(""), ' "')
        for name, column in layout.items()
    }
    if "taxon" in fields:
        fields["taxon"] = _by_value(fields["taxon"], _own_taxa)
    has_id = _by_value(fields["id"], lambda values: pa.array(~matches(values, "-?")))
    usable = pc.and_(has_id, _by_value(fields["term"], lambda values: pa.array(matches(values, r"\w+:\d+"))))
    skipped[_NAMELESS] += len(usable) - (pc.sum(usable).as_py() or 0)
    return pa.table(fields).filter(usable)


def _own_taxa(cells: pa.Array) -> pa.Array:
    """The first taxon of each cell. A second is the organism that the gene acts on."""
    numbers = pc.replace_substring_regex(cells, r"^\D*(\d*).*$", r"\1")
    return pa.array(map(usual_taxon, numbers.to_pylist()), pa.large_string())


def _by_value(column: pa.Array | pa.ChunkedArray, function: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """A function of a repetitive column, computed once for each value."""
    encoded = (column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column).dictionary_encode()
    return function(encoded.dictionary).take(encoded.indices)


def _counts(column: pa.Array | pa.ChunkedArray) -> dict[str, int]:
    return {
        row["values"]: row["counts"] for row in pc.value_counts(column).to_pylist() if row["values"].isdigit()
    }


def _listed(taxa: Counter[str]) -> str:
    return some((f"{describe_taxon(taxon)}: {count(rows, 'row')}" for taxon, rows in taxa.most_common()), 12)


def _require_one_taxon(file: InputFile, taxa: Counter[str], share: float) -> None:
    if taxa and max(taxa.values()) < share * taxa.total():
        raise InputError(
            f"{file.name} covers several species, among them {_listed(taxa)}. Choose a taxon by "
            f"its NCBI number, or {EVERY_TAXON}.",
            "taxon",
        )


def _main_records(rows: pd.DataFrame) -> pd.DataFrame:
    """For each ID, a record with the symbol that most of its rows carry; in a tie, one that no other ID has."""
    votes = rows.groupby(["id", "symbol"])["count_all"].transform("sum").where(rows["symbol"] != "", 0)
    sharers = rows.groupby("symbol")["id"].transform("nunique")
    best = rows.iloc[np.lexsort((sharers, -votes, rows.index))]
    return best[~best.index.duplicated()]


def _assemble(described: pa.Table, linked: pa.Table, source: Source, notes: list[Note]) -> Annotations:
    rows = described.to_pandas().reindex(columns=[*_GENE_FIELDS, "count_all"], fill_value="")
    rows = rows.astype(dict.fromkeys(_GENE_FIELDS, "str"))
    rows.index, ids = pd.factorize(rows["id"])
    first = _main_records(rows)
    genes = gene_table(ids, **{column: first[column].array for column in ("symbol", "name", "kind")})
    prefixed = first["id"][first["id"].str.contains(":") & (first["db"] == "")]
    aliases = alias_table(
        (prefixed.str.replace(r"^[^:]*:", "", regex=True), ID),
        ((first["db"] + ":" + first["id"])[first["db"] != ""], ID),
        (rows["product"].str.replace(r"^[^:]*:|-\d+$", "", regex=True), ID),
        (rows["symbol"], SYNONYM),
        (split_cells(rows["synonyms"], r"\|"), SYNONYM),
    )
    frame = linked.to_pandas()
    evidence = frame["evidence"].cat
    spellings = [ECO_CODES.get(code, code.upper()) for code in evidence.categories]
    codes, names = pd.factorize(pd.Index(spellings, dtype="str"))
    links = link_table(
        ids.get_indexer(frame["id"].cat.categories)[frame["id"].cat.codes],
        frame["term"].array,
        pd.Categorical.from_codes(codes[evidence.codes], names),
        frame["qualifier"].array,
    )
    return _one_gene_per_symbol(Annotations(genes, aliases, links, source, notes=tuple(notes)), first)


def _one_gene_per_symbol(annotations: Annotations, records: pd.DataFrame) -> Annotations:
    """Merge the records of one gene: its entries in two databases, or its several proteins.

    Two records in one gene database are two genes, and their shared symbol is ambiguous, if they are of one
    kind or their IDs are of one series, such as MGI:1 and MGI:2.
    """
    same = ["symbol", "taxon"]
    records = records.assign(series=records["id"].str.replace(r"\d+", "", regex=True))
    rivals = records.duplicated([*same, "db", "kind"], keep=False)
    rivals |= records.duplicated([*same, "db", "series"], keep=False)
    rivals &= records["db"] != "UniProtKB"
    apart = rivals.groupby([records[column] for column in same]).transform("any")
    apart |= (records["symbol"] == "") | records["kind"].str.contains("complex")
    groups = np.where(apart, -1 - np.arange(len(records)), records.groupby(same).ngroup())
    repeated = records["symbol"][pd.Series(groups).duplicated().to_numpy()].unique()
    if not len(repeated):
        return annotations
    text = (
        f"The annotations have several database IDs for {count(len(repeated), 'gene')} ({some(repeated, 3)}). "
        "Each counts once, with the annotations of all its IDs."
    )
    return replace(merge_genes(annotations, groups), notes=(*annotations.notes, Note(text)))
