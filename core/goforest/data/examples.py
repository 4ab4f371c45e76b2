"""The example datasets."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import pandas as pd

from goforest.data.build import build_dataset
from goforest.data.builtin import FOLDER, builtin_annotations
from goforest.data.dataset import Dataset, Source
from goforest.data.downloads import paper_files
from goforest.data.labels.label_table import LabelOptions
from goforest.data.labels.records import Labels
from goforest.data.labels.tables import labels_from_table
from goforest.data.matrix.reading import matrix_dataset, open_matrix
from goforest.errors import InputError
from goforest.io.notes import Note
from goforest.io.tables import read_table
from goforest.io.text import made_unique

ANDROGEN_FILE = FOLDER / "lncap_androgen_edger.csv.gz"


class Example(NamedTuple):
    title: str
    description: str
    needs_download: bool


EXAMPLES = {
    "androgen": Example(
        "Androgen response in prostate cancer cells",
        "Human genes that go up, go down or stay unchanged when LNCaP cells are given androgen (Li et al. 2008).",
        needs_download=False,
    ),
    "paper": Example(
        "Gene expression in the ageing brain",
        "The 17,716 human genes of Fabris et al. 2018: over-expressed, under-expressed or unchanged with age.",
        needs_download=True,
    ),
}


def load_example(name: str) -> Dataset:
    """Load an example dataset.

    Parameters
    ----------
    name : {"androgen", "paper"}
        A built-in edgeR result, or the data of Fabris et al. 2018, which is downloaded on first use.

    Returns
    -------
    Dataset
        The example's genes, classes and terms.

    Examples
    --------
    >>> sorted(set(load_example("androgen").y.tolist()))
    ['down', 'unchanged', 'up']
    """
    if name not in EXAMPLES:
        raise InputError(f"There is no example {name}. Choose {' or '.join(EXAMPLES)}.")
    return replace(
        build_dataset(androgen_labels()) if name == "androgen" else _paper(), name=EXAMPLES[name].title
    )


def androgen_labels(options: LabelOptions | None = None) -> Labels:
    """The built-in edgeR result."""
    labels = labels_from_table(read_table(ANDROGEN_FILE), builtin_annotations(), options)
    credit = "counts of Li et al. 2008, from Bioconductor's goseq"
    caveat = Note(
        "The samples are technical replicates, so this is a demonstration and no evidence of its own."
    )
    source = Source("Classes", "LNCaP cells with and without androgen, compared by edgeR", credit=credit)
    return replace(labels, source=source, notes=(*labels.notes, caveat))


def _paper() -> Dataset:
    matrix, features_xml, instances_xml = paper_files()
    dataset = matrix_dataset(open_matrix(matrix))
    names = dict(zip(*_records(features_xml, "go_id", "go_name"), strict=True))
    features = dataset.features.assign(name=dataset.features["term"].map(names))

    # Row i of the matrix is entry i of the list, which ends 32 rows early.
    symbols, full_names = _records(instances_xml, "gene_name", "gene_full_name")
    named = pd.DataFrame({"symbol": symbols, "name": full_names}).reindex(dataset.genes.index).fillna("")
    symbol = named["symbol"].mask(named["symbol"] == "", dataset.genes["gene"])
    genes = pd.DataFrame({"gene": made_unique(symbol.tolist()), "symbol": symbol, "name": named["name"]})
    report = dataset.report
    assert report is not None
    rows = report.genes.assign(gene=genes["gene"], id=genes["gene"], symbol=symbol)
    credit = "Fabris et al. 2018"
    return replace(
        dataset,
        genes=genes,
        features=features,
        sources=(
            Source("Matrix", "Brain ageing genes with GO terms", "2017-03-14", credit),
            *dataset.sources[1:],
        ),
        class_names={
            "O": "over-expressed with age",
            "U": "under-expressed with age",
            "N": "no change with age",
        },
        outcome="class",
        report=replace(report, genes=rows, terms=report.terms.assign(name=features["name"])),
    )


def _records(path: Path, *tags: str) -> list[list[str]]:
    root = ElementTree.parse(path).getroot()
    return [[(record.findtext(tag) or "").strip() for record in root] for tag in tags]
