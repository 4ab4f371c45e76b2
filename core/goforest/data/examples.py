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
from goforest.data.labels.records import Labels
from goforest.data.labels.tables import labels_from_table
from goforest.data.matrix.reading import matrix_dataset, open_matrix
from goforest.errors import InputError
from goforest.io.notes import Note
from goforest.io.tables import Table, read_table
from goforest.io.text import made_unique

ANDROGEN_FILE = FOLDER / "lncap_androgen_edger.csv.gz"


_CELL_TYPES = (
    "Naive CD4 T", "CD14+ monocytes", "Memory CD4 T", "B cells", "CD8 T", "FCGR3A+ monocytes", "NK cells",
    "Dendritic cells", "Platelets",
)  # fmt: skip


class Example(NamedTuple):
    """`file` is a built-in table, and `source` its credit. `groups` names its clusters, from 0."""

    title: str
    description: str
    needs_download: bool = False
    file: Path | None = None
    source: Source = Source("Classes", "")
    species: str = "human"
    caveat: str = ""
    groups: tuple[str, ...] = ()


EXAMPLES = {
    "pbmc3k": Example(
        "Cell types of human blood",
        "The markers that Seurat finds for nine clusters of 2,700 blood cells, from T cells to platelets.",
        file=FOLDER / "pbmc3k_seurat.csv.gz",
        source=Source(
            "Classes", "Seurat's markers of pbmc3k", credit="cells of 10x Genomics; table from scToppR"
        ),
        caveat="The clusters are named by their cell types in Seurat's tutorial.",
        groups=_CELL_TYPES,
    ),
    "mammary": Example(
        "Lactation in the mouse mammary gland",
        "Mouse genes that go up, go down or stay unchanged in lactating against virgin glands (Fu et al. 2015).",
        file=FOLDER / "mammary_deseq2.csv.gz",
        source=Source(
            "Classes",
            "Lactating and virgin mammary glands, compared by DESeq2",
            credit="counts of Fu et al. 2015; result from bioinformatics-core-shared-training",
        ),
        species="mouse",
    ),
    "androgen": Example(
        "Androgen response in prostate cancer cells",
        "Human genes that go up, go down or stay unchanged when LNCaP cells are given androgen (Li et al. 2008).",
        file=ANDROGEN_FILE,
        source=Source(
            "Classes",
            "LNCaP cells with and without androgen, compared by edgeR",
            credit="counts of Li et al. 2008, from Bioconductor's goseq",
        ),
        caveat="The samples are technical replicates, so this is a demonstration and no evidence of its own.",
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
    name : {"pbmc3k", "mammary", "androgen", "paper"}
        Seurat's markers, a mouse DESeq2 result, a human edgeR result, or the data of Fabris et al. 2018, which
        is downloaded on first use.

    Returns
    -------
    Dataset
        The example's genes, classes and terms.

    Examples
    --------
    >>> sorted(set(load_example("androgen").y.tolist()))
    ['down', 'unchanged', 'up']
    """
    if name == "paper":
        return titled(_paper(), name)
    table, annotations = example_table(name), builtin_annotations(EXAMPLES[name].species)
    return titled(build_dataset(credited(labels_from_table(table, annotations), name), annotations), name)


def example_table(name: str) -> Table:
    """The table of a built-in example."""
    if name not in EXAMPLES or not (file := EXAMPLES[name].file):
        raise InputError(f"There is no example {name}. Choose {' or '.join(EXAMPLES)}.")
    return read_table(file)


def credited(labels: Labels, name: str) -> Labels:
    """The labels of an example's table, with its source and the names of its groups."""
    example = EXAMPLES[name]
    notes = (*labels.notes, Note(example.caveat)) if example.caveat else labels.notes
    groups = {example.groups[int(cluster)]: own for cluster, own in labels.groups.items()}
    return replace(labels, source=example.source, notes=notes, groups=groups)


def titled(dataset: Dataset, name: str) -> Dataset:
    """The dataset and its groups under an example's title."""
    groups = {group: titled(own, name) for group, own in dataset.groups.items()}
    return replace(dataset, name=EXAMPLES[name].title, groups=groups)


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
