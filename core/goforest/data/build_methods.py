"""The choices made in building a dataset, as sentences for a paper's methods."""

import pandas as pd

from goforest.data.annotations.evidence import EVIDENCE_CODES, evidence_codes
from goforest.data.annotations.qualifiers import chosen_qualifiers
from goforest.data.annotations.records import Annotations
from goforest.data.features import TermFilters
from goforest.data.ontology.graph import ASPECTS
from goforest.data.term_sources import HALLMARK, REACTOME, source_of
from goforest.phrases import count, some


def background_methods(used: pd.DataFrame) -> list[str]:
    """`used` are the rows of `match_labels` that are in the dataset."""
    rest = used[used["rest"]]
    if not len(rest):
        return ["No background genes were added."]
    which = "remaining genes of a given background list" if rest["given"].any() else rest["detail"].iloc[0]
    label = rest["class"].iloc[0]
    return [f"The class {label} was the {which} ({(used['class'] == label).sum():,})."]


def class_methods(rows: pd.DataFrame, minimum: int | None, numeric: bool) -> list[str]:
    lost = "Identifiers that matched no gene or several, and genes without annotations, were left out"
    if numeric:
        return [f"{lost}; a gene with several values got their mean."]
    sentences = [f"{lost}, as were genes given in two classes."]
    sizes = rows["class"][rows["status"] == "small class"].value_counts()
    small = some((f"{name} ({count(size, 'gene')})" for name, size in sizes.items()), 20)
    if minimum is not None:
        sentences.append(f"A class needed at least {count(minimum, 'gene')}.")
    if small:
        sentences.append(f"Classes left out as too small: {small}.")
    return sentences


def term_methods(filters: TermFilters, annotations: Annotations, *, has_hierarchy: bool) -> list[str]:
    sentences = []
    if any(annotations.links["evidence"].cat.categories):
        sentences.append(f"Annotations with {_evidence(filters)} were used.")
    if weak := chosen_qualifiers(filters.without_qualifiers):
        sentences.append(f"Annotations with the qualifiers {', '.join(weak)} were left out.")
    is_pathway = source_of(annotations.links["term"].cat.categories.to_series()).isin([REACTOME, HALLMARK])
    if has_hierarchy and not is_pathway.all():
        edges = " and ".join(filters.relations)
        aspects = (
            "all three aspects" if set(filters.aspects) == set(ASPECTS) else " and ".join(filters.aspects)
        )
        sentences.append(
            f"Annotations were {f'propagated over {edges}' if edges else 'not propagated'}, and terms of "
            f"{aspects} of GO were used."
        )
    least, most = filters.min_genes, filters.max_genes
    sizes = f"{least:,} to {most:,}" if most else f"at least {least:,}"
    return [*sentences, f"Terms that annotated {sizes} of the dataset's genes were kept."]


def _evidence(filters: TermFilters) -> str:
    without = evidence_codes(filters.without_evidence)
    if not filters.evidence:
        return f"any evidence code but {', '.join(dict.fromkeys([*without, 'ND']))}"
    chosen = set(evidence_codes(filters.evidence)) - set(without)
    return f"the evidence codes {', '.join(code for code in EVIDENCE_CODES if code in chosen)}"
