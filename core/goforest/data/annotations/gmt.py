"""GMT: a line for each set of genes, GO term or not."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from goforest.data.annotations.records import Annotations, alias_table, gene_table, link_table, row_notes
from goforest.data.dataset import Source
from goforest.errors import InputError
from goforest.io.files import InputFile
from goforest.io.notes import Note
from goforest.io.text import GO_ID, split_cells, tidy, to_arrow
from goforest.phrases import count, some


def read_gmt(file: InputFile) -> Annotations:
    lines = [line.split("\t", 2) for line in file.lines() if line.strip() and not line.startswith("#")]
    rows = [row for row in lines if len(row) == 3 and row[0].strip()]
    titles = tidy(pa.array([row[0] for row in rows], pa.string())).to_pylist()
    named = [_term_and_name(title, row[1].strip(' "')) for title, row in zip(titles, rows, strict=True)]
    members = split_cells(pd.Series([row[2] for row in rows], dtype="str"), "\t")
    if members.empty:
        raise InputError(
            f"{file.name} has no line with a set's name, a description and genes, separated by tabs."
        )
    codes, spellings = pd.factorize(members)
    # Enrichr writes a weight after each gene: TP53,1.0.
    cleaned = pd.Series(tidy(to_arrow(spellings)), dtype="str")
    genes, ids = pd.factorize(cleaned.str.replace(r",[\d.]+$", "", regex=True))
    terms = pd.Series([term for term, _ in named], dtype="category")

    used = members.index.nunique()
    notes = row_notes(file.name, used, {"without a set's name or genes": len(lines) - used})
    if len(repeated := terms[terms.duplicated()].unique()):
        text = f"Merged the repeated lines of {count(len(repeated), 'set')} in {file.name}: {some(repeated)}."
        notes.append(Note(text))
    date = re.search(r"_(20\d\d)(\d\d)(\d\d)%", titles[0])
    return Annotations(
        genes=gene_table(ids),
        aliases=alias_table(),
        links=link_table(np.asarray(genes[codes]), terms.array[members.index]),
        source=Source("Annotations", file.name, "-".join(date.groups()) if date else ""),
        term_names=dict(reversed(named)),
        notes=tuple(notes),
    )


def _term_and_name(title: str, description: str) -> tuple[str, str]:
    """A set's ID and its name. `;` joins terms in genes.tsv, so no ID may hold one."""
    if go := re.search(GO_ID, title) or re.search(rf"(?:^|/){GO_ID}$", description):
        return go[0].lstrip("/"), re.sub(rf"\s*\(?{GO_ID}\)?", "", title) or description
    parts = title.split("%")  # name%source%ID, as WikiPathways and the Bader lab write
    if len(parts) >= 3 and parts[2]:
        return parts[2].replace(";", ","), parts[0]
    is_name = " " not in title and " " in description and "://" not in description and len(description) < 120
    return title.replace(";", ","), description if is_name else title
