"""Which genes a figure shows, which terms they have, and their colours."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from goforest.data import Dataset
from goforest.data.members import class_genes, measure_of
from goforest.figures.style import GREY, class_colours, plain

MAX_GENES = 40
VALUE_NAMES = {"log_fold": "log2 fold change", "score": "Score"}
DIVERGING = [
    "#14609a",
    "#7db4dd",
    "#eeeeee",
    "#f2a671",
    "#b84500",
]  # down is blue and up red, like the classes


class Membership(NamedTuple):
    """`has` is terms by genes. `values` are the genes' fold changes or scores, if the input had any."""

    names: list[str]
    symbols: list[str]
    has: np.ndarray
    in_class: np.ndarray  # each term's genes of the class, shown or not
    values: np.ndarray | None
    value_name: str
    colour: str
    title: str

    def marker(self, genes: np.ndarray) -> dict[str, Any]:
        """The colours of these genes, on a scale that is centred on zero."""
        if self.values is None:
            return {"color": self.colour}
        reach = np.abs(self.values[np.isfinite(self.values)]).max(initial=0) or 1
        values = self.values.clip(-reach, reach)
        low, high = -reach if (values < 0).any() else 0, reach if (values > 0).any() else 0
        scale = DIVERGING[0 if low else 2 : 5 if high or not low else 3]
        bar = {"title": {"text": self.value_name, "side": "right"}, "thickness": 10, "outlinewidth": 0}
        bar |= {"len": 150, "lenmode": "pixels", "y": 1, "yanchor": "top"}
        return {"color": values[genes], "colorscale": scale, "cmin": low, "cmax": high, "colorbar": bar}

    def about(self, gene: int) -> str:
        """A gene's tooltip."""
        lines = [f"<b>{plain(self.symbols[gene])}</b>"]
        if self.values is not None and not np.isnan(self.values[gene]):
            lines.append(f"{self.value_name} {self.values[gene]:.2f}")
        return "<br>".join(
            [*lines, *(plain(self.names[term], 60) for term in self.has[:, gene].nonzero()[0])]
        )


def membership(dataset: Dataset, label: str, terms: pd.DataFrame, max_genes: int) -> Membership:
    """Up to `max_genes` of the class's genes. The terms take turns to choose, so that a small one has some too."""
    genes = class_genes(dataset, label)
    has = dataset.X[genes.index.to_numpy()][:, terms["feature"].to_numpy(int)].toarray().T == 1
    column = measure_of(genes)
    values = genes[column].to_numpy(float) if column else None
    order = np.arange(len(genes)) if column else np.argsort(-has.sum(axis=0), kind="stable")
    turn = np.where(has[:, order], has[:, order].cumsum(axis=1), np.inf).min(axis=0, initial=np.inf)
    available = int(has.any(axis=0).sum())
    shown = order[np.sort(np.argsort(turn, kind="stable")[: min(max_genes, available)])]
    title = f"{' · '.join(filter(None, [dataset.group, label]))}: "
    if len(shown) < available:
        title += f"{len(shown):,} of the {available:,} genes with these terms"
        title += ", each term's most changed" if column else ", first those with several"
    else:
        title += "the genes with these terms" if available else "no genes to show"
    return Membership(
        terms["name"].where(terms["name"] != "", terms["term"]).tolist(),
        genes["symbol"].iloc[shown].tolist(),
        has[:, shown],
        has.sum(axis=1),
        None if values is None else values[shown],
        VALUE_NAMES.get(column, ""),
        class_colours(dataset.y).get(label, GREY),
        plain(title),
    )
