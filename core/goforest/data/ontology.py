"""The Gene Ontology as two tables."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class Ontology:
    """Terms and the edges between them.

    terms: indexed by GO ID; columns name, aspect (BP, MF or CC), definition, obsolete (bool) and
        replaced_by (IDs joined by `;`; an alt_id is an obsolete row that is replaced by its main ID).
    edges: columns child, parent and relation (is_a or part_of).
    release: the release date, as text.
    """

    terms: pd.DataFrame
    edges: pd.DataFrame
    release: str
