"""The example datasets."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from goforest.data.build import build_dataset
from goforest.data.builtin import FOLDER, builtin_ontology
from goforest.data.dataset import Dataset, Source
from goforest.data.downloads import paper_files
from goforest.data.features import context_of, describe_features
from goforest.data.labels import Labels
from goforest.errors import InputError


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
    """One of EXAMPLES. The paper's data is downloaded on first use."""
    if name not in EXAMPLES:
        raise InputError(f"There is no example {name}. Choose {' or '.join(EXAMPLES)}.")
    return replace(_androgen() if name == "androgen" else _paper(), name=EXAMPLES[name].title)


def _androgen() -> Dataset:
    t = pd.read_csv(FOLDER / "lncap_androgen_edger.csv.gz")
    c = np.where((t.FDR < 0.05) & (t.logFC.abs() >= 1), np.where(t.logFC > 0, "up", "down"), "unchanged")
    source = Source("Classes", "LNCaP cells with and without androgen", "", "Li et al. 2008, from goseq")
    return build_dataset(Labels(t.iloc[:, 0], pd.Series(c), source))


def _records(path: Path, *tags: str) -> list[list[str]]:
    root = ElementTree.parse(path).getroot()
    return [[(record.findtext(tag) or "").strip() for record in root] for tag in tags]


def _paper() -> Dataset:
    import zipfile

    from scipy import sparse

    matrix, features_xml, instances_xml = paper_files()
    head, body = zipfile.ZipFile(matrix).read("go_expression.arff").decode().split("@data\n")
    terms = [line.split()[1] for line in head.splitlines() if line.startswith("@attribute")][:-1]
    lines = body.split("\n")[:-1] if body.endswith("\n") else body.split("\n")
    flat = body.translate(str.maketrans("{},OU", "   12"))
    pairs = np.fromstring(flat, np.int32, sep=" ").reshape(-1, 2)
    indptr = np.cumsum([0] + [line.count(",") + 1 for line in lines]).astype(np.int32)
    M = sparse.csr_array((pairs[:, 1].astype(np.float32), pairs[:, 0].copy(), indptr))
    y = np.array(["N", "O", "U"])[M[:, [len(terms)]].toarray().ravel().astype(int)]
    names = dict(zip(*_records(features_xml, "go_id", "go_name"), strict=True))
    features = describe_features(pd.Series(terms), pd.Series([names[t] for t in terms]), builtin_ontology())
    symbols, full = _records(instances_xml, "gene_name", "gene_full_name")
    genes = pd.DataFrame({"symbol": symbols, "name": full}).reindex(range(len(y))).fillna("")
    genes.insert(
        0,
        "gene",
        genes.symbol.mask(
            (genes.symbol == "") | genes.symbol.duplicated(), [f"row {i + 1}" for i in range(len(y))]
        ),
    )
    go = builtin_ontology()
    return Dataset(
        "",
        M[:, : len(terms)],
        y,
        genes,
        features,
        context_of(features, go),
        (
            Source("Matrix", "Brain ageing data", "2018", "Fabris et al. 2018"),
            Source("Ontology", go.name, go.release, go.credit),
        ),
        {"O": "over-expressed with age", "U": "under-expressed with age", "N": "no change with age"},
    )
