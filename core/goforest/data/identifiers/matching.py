"""From the identifiers that people write to the genes of an annotation set."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from goforest.data.annotations.records import ID, SYMBOL, SYNONYM, Annotations
from goforest.io.text import is_among, to_arrow
from goforest.phrases import some

UNMATCHED, AMBIGUOUS = -1, -2
BY_SYNONYM, BY_SPLITTING = "by synonym", "split into an ID and a symbol"
_BY_HALVES = 5  # the first level after those of whole identifiers

_MONTH = "(?:jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sept?|o[ck]t|nov|de[cz])"
DATE = rf"(?i)\d\d?[-./ ]+{_MONTH}(?:[-./ ]\d+)?|{_MONTH}[-./ ]\d\d|\d{{1,4}}[-./]\d\d?[-./]\d{{1,4}}(?:[ T][\d:]+)?"

# Decorations that do not change which gene is meant, as patterns on lower-case text.
_DECORATIONS = (
    (r"^(?:uniprot(?:kb)?|ensembl|ncbi_?gene|geneid|entrez|refseq|gene|wb|fb|sgd|pombase|zfin|tair):", ""),
    (r"^(ens[a-z]*\d+|[nx][mrp]_\d+)\.\d+(?:_par_y)?$", r"\1"),
    (r"^(?:mgi:(mgi:)|hgnc:(hgnc:))", r"\1\2"),
    (r"^(\d+)\.0$", r"\1"),
    (r":$", ""),  # before a description
    (r"^([1-9]\d?\d?)[,. ](\d{3})(?:[,. ](\d{3}))?$", r"\1\2\3"),  # an Entrez ID shown with thousands marks
)

# A database ID and a symbol in one: ENSG00000141510.17_TP53, TP53|7157, TP53 (7157), sp|P04637|P53_HUMAN.
_GENE_ID = r"(?i:ENS[A-Z]*G\d+(?:\.\d+)?(?:_PAR_Y)?|FBgn\d+|WBGene\d+|AT[1-5CM]G\d{5})"
_ACCESSION = r"[A-Z]\d[A-Z\d]{3}\d(?:[A-Z][A-Z\d]{2}\d)?"
_ANY_ID = rf"(?:{_GENE_ID}|{_ACCESSION}|\d+)"
_SYMBOL = r"[^\s,;|]+"
_JOINED = (
    rf"({_GENE_ID}) ?[-_|:;~/. ]+({_SYMBOL})",
    rf"({_SYMBOL}?) ?[-_|:;~/. ]+({_GENE_ID})",
    rf"({_ANY_ID})\|({_SYMBOL})",
    rf"({_SYMBOL})\|({_ANY_ID})",
    rf"({_ANY_ID}) ?\(({_SYMBOL})\)",
    rf"({_SYMBOL}) ?\(({_ANY_ID})\)",
    rf"(?:sp|tr)\|({_ACCESSION})(?:-\d+)?\|(\w+)",
)
TRANSCRIPT = r"(?i:ENS[A-Z]*T\d{6,}|FBtr\d+|[NX][MR]_\d+)"


def _halves(identifiers: pd.Series) -> pd.Series:
    """Both halves of each joined identifier, under its index."""
    halves = [identifiers[:0]]
    identifiers = identifiers[
        identifiers.str.contains(r"[^A-Za-z\d]") & ~identifiers.str.contains(TRANSCRIPT)
    ]
    for pattern in _JOINED if len(identifiers) else ():
        fits = identifiers.str.fullmatch(pattern)
        halves += [identifiers[fits].str.replace(f"^{pattern}$", half, regex=True) for half in (r"\1", r"\2")]
        identifiers = identifiers[~fits]
    return pd.concat(halves)


def loosen(identifiers: pd.Series) -> pd.Series:
    """Identifiers without their case, version or database prefix."""
    loose = identifiers.str.lower()
    marked = loose.str.contains("[.:, ]").to_numpy()
    plain = to_arrow(loose[marked])
    for pattern, replacement in _DECORATIONS:
        plain = pc.replace_substring_regex(plain, pattern, replacement)
    replaced = pc.replace_with_mask(to_arrow(loose), marked, plain)
    return pd.Series(replaced, index=identifiers.index, dtype="str")


class Matcher:
    """Matches identifiers against one annotation set.

    An exact ID wins, then an exact symbol. After those come IDs and symbols in another case or with a
    version, and exact synonyms; last, synonyms in another case. An identifier whose best level holds
    several genes is ambiguous. An ID joined to a symbol matches the gene that most of its halves name.
    """

    def __init__(self, annotations: Annotations) -> None:
        self.genes = genes = annotations.genes
        rows = np.arange(len(genes))
        names = pd.concat(
            [
                pd.DataFrame({"gene": rows, "identifier": genes["id"], "rank": ID}),
                pd.DataFrame({"gene": rows, "identifier": genes["symbol"], "rank": SYMBOL}),
                annotations.aliases,
            ],
            ignore_index=True,
        )
        self.names = names.assign(loose=loosen(names["identifier"]))

    def match(self, identifiers: pd.Series) -> tuple[pd.DataFrame, np.ndarray]:
        """Per identifier, `gene` (a row of the annotations' genes, UNMATCHED or AMBIGUOUS) and a `detail`
        for the report; and the genes that the ambiguous identifiers might mean."""
        codes, spellings = pd.factorize(identifiers)
        asked = pd.DataFrame({"asked": pd.Series(spellings, dtype="str"), "row": np.arange(len(spellings))})
        asked["loose"] = loosen(asked["asked"])
        hits = self._hits(asked)

        exact, primary = (hits["asked"] == hits["identifier"]).to_numpy(), hits["rank"].to_numpy() < SYNONYM
        is_date = asked["asked"].str.fullmatch(DATE).to_numpy()
        # In a list whose case was changed throughout, spelling a synonym exactly is chance, not evidence.
        recased = hits["row"][primary & exact].nunique() < hits["row"][primary].nunique() / 2
        hits["level"] = np.select(
            [primary & exact, primary, exact], [hits["rank"], 2, 3 if recased else 2], 4
        )
        hits = hits[(primary & exact) | ~is_date[hits["row"]]]
        whole = asked["asked"][~asked["row"].isin(hits["row"]) & ~is_date]
        if len(halves := _halves(whole[~whole.str.fullmatch(_GENE_ID)])):
            hits = pd.concat([hits, self._joined_hits(halves)], ignore_index=True)
        best = hits[hits["level"] == hits.groupby("row")["level"].transform("min")]
        best = best.sort_values("rank").drop_duplicates(["row", "gene"])

        gene, detail = np.full(len(asked), UNMATCHED), np.full(len(asked), "", object)
        detail[is_date] = "looks like a symbol that a spreadsheet turned into a date"
        gene[best["row"]] = best["gene"]
        detail[best["row"]] = np.select(
            [best["rank"] == SYNONYM, best["level"] >= _BY_HALVES, best["level"] >= 2],
            [BY_SYNONYM, BY_SPLITTING, "ignoring case or version"],
            "",
        )
        torn = best[best.duplicated("row", keep=False)]
        gene[torn["row"]] = AMBIGUOUS
        candidates: dict[int, list[str]] = {}
        described = self.genes.iloc[torn["gene"]][["symbol", "id"]].to_numpy().tolist()
        for row, (symbol, gene_id) in zip(torn["row"].tolist(), described, strict=True):
            candidates.setdefault(row, []).append(f"{symbol} ({gene_id})" if symbol else gene_id)
        for row, options in candidates.items():
            detail[row] = f"could be {some(sorted(options), 8)}"
        matches = pd.DataFrame({"gene": gene[codes], "detail": detail[codes]}, index=identifiers.index)
        return matches, torn["gene"].unique()

    def _hits(self, asked: pd.DataFrame) -> pd.DataFrame:
        names = self.names[is_among(self.names["loose"], asked["loose"])] if len(asked) else self.names[:0]
        return asked[asked["loose"] != ""].merge(names, on="loose")

    def _joined_hits(self, halves: pd.Series) -> pd.DataFrame:
        """The genes that the halves name. Where an ID and a symbol disagree, both are as good."""
        asked = pd.DataFrame({"asked": halves.array, "row": halves.index})
        hits = self._hits(asked.assign(loose=loosen(asked["asked"])))
        hits = hits.sort_values("rank").drop_duplicates(["row", "asked", "gene"])
        votes = pd.Series(np.where(hits["rank"] < SYNONYM, 2, 1), hits.index)
        return hits.assign(level=_BY_HALVES + 4 - votes.groupby([hits["row"], hits["gene"]]).transform("sum"))


_MATCHERS: WeakKeyDictionary[Annotations, Matcher] = WeakKeyDictionary()


def matcher_for(annotations: Annotations) -> Matcher:
    """The matcher of these annotations, made once and kept for as long as they are."""
    if annotations not in _MATCHERS:
        _MATCHERS[annotations] = Matcher(annotations)
    return _MATCHERS[annotations]
