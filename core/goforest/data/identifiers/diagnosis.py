"""What the input report says about how the genes matched."""

import pandas as pd

from goforest.data.annotations.records import Annotations
from goforest.data.identifiers.foreign import require_genes, require_species
from goforest.data.identifiers.matching import DATE
from goforest.data.labels.records import Labels
from goforest.errors import InputError
from goforest.io.notes import Note
from goforest.phrases import count, some

_BY_CHANCE = 0.01  # so many identifiers of any kind match some gene


def require_matches(rows: pd.DataFrame, labels: Labels, annotations: Annotations) -> None:
    """Refuse the rows of `match_labels` if they can give no dataset."""
    own, genes = rows[~rows["rest"]], annotations.genes
    require_genes(own)
    require_species(rows[rows["given"]], annotations.taxa)
    if (own["status"] == "unmatched").all():
        sample = genes.iloc[annotations.links["gene"].drop_duplicates()[:3]]
        theirs = dict.fromkeys(name for name in (*sample["symbol"], *sample["id"]) if name)
        raise InputError(
            f"No gene of {labels.source.name} matches the annotations ({annotations.source.name}). "
            "Your identifiers look like "
            f"{some(own['gene'].unique()[:4])}; those of the annotations look like {some(theirs, 6)}. "
            "Check the species, the gene column and the kind of identifier."
        )
    found = own[own["row"] >= 0]
    if len(found) < _BY_CHANCE * len(own) and len(own) >= 1 / _BY_CHANCE:
        raise InputError(
            f"Only {len(found):,} of {len(own):,} identifiers match the annotations, so they are probably of another "
            f"species or kind. Unmatched are {some(own['gene'][own['row'] < 0][:4])}. Choose annotations that fit."
        )
    for part, what in ((own, labels.source.name), (rows[rows["rest"]], "the background")):
        if len(part) and not (part["status"] == "used").any():
            fates = (f"{number:,} {status}" for status, number in part["status"].value_counts().items())
            raise InputError(f"No gene of {what} can be used: {some(fates, 9)}.")


def matching_notes(rows: pd.DataFrame, labels: Labels) -> list[Note]:
    own = rows[rows["given"]]
    status, notes = own["status"], []
    unmatched = own["gene"][status == "unmatched"]
    if (1 - _BY_CHANCE) * len(own) >= len(unmatched) > len(own) / 4:
        text = (
            f"{len(unmatched):,} of {count(len(own), 'identifier')} match no gene of the annotations, such as "
            f"{some(unmatched[:4])}. Annotation files list only annotated genes, so this may be right; "
            "if not, check the species and the kind of identifier."
        )
        notes.append(Note(text, warning=True))
    if len(dates := unmatched[unmatched.str.fullmatch(DATE)]):
        text = (
            f"Left out {count(len(dates), 'identifier')} that a spreadsheet seems to have turned into a date: "
            f"{some(dates, 12)}. Use a column of database IDs, or restore the symbols."
        )
        notes.append(Note(text, warning=True))
    if len(torn := own[status == "conflicting"].drop_duplicates("row")):
        text = f"Left out {count(len(torn), 'gene')} given more than one class: {some(torn['gene'])}."
        notes.append(Note(text, warning=len(torn) > len(own) / 20))
    if labels.numeric and (status == "duplicate").any():
        notes.append(Note(f"A gene with several rows gets the mean of their {labels.outcome}."))
    rest = rows[rows["rest"] & (rows["status"] == "used")]
    if len(rest) and not rest["given"].any():
        size = ((rows["class"] == rest["class"].iloc[0]) & (rows["status"] == "used")).sum()
        text = (
            f"The class {rest['class'].iloc[0]} is the {rest['detail'].iloc[0]} ({size:,}). If only some "
            "genes could have entered your list (those expressed or screened), give those as the background."
        )
        notes.append(Note(text))
    return notes
