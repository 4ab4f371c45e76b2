"""The manual's code blocks, and the files that they suppose the reader has."""

import gzip
import re
import shutil
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd

from goforest.data.builtin import FOLDER
from tests.support.samples import go_dataset

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"^```(\w*)\n(.*?)^```|(?<=\n\n)((?: {4}(?:goforest|python|pip|pytest|dask|streamlit)\b.*?\n)(?: {4}.*?\n)*)",
    re.MULTILINE | re.DOTALL,
)


def blocks(page):
    """Each block's language and text. Indented commands are `sh`."""
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [("sh", textwrap.dedent(indented)) if indented else (kind, text) for kind, text, indented in found]


def write_files(folder, shared):
    """A reader's inputs, and under data/ the downloads."""
    worm_gaf, data = shared / "annotations/worm_wb_2019.gaf.gz", folder / "data"
    shutil.copytree(shared / "paper", data, copy_function=shutil.copyfile)
    data.chmod(0o755)
    for source, name in [
        (worm_gaf, "data/CAEEL-mod.gaf.gz"),
        (shared / "ontology/goslim_generic_2026-01-23.obo", "data/go-basic.obo"),
        (worm_gaf, "wb.gaf.gz"),
        (shared / "tabular/gbsg2.csv", "gbsg2.csv"),
        (shared / "tabular/wpbc.csv", "wpbc.csv"),
        (shared / "labels/genage_models.csv", "genage_models.csv"),
        (shared / "labels/deseq2_worm_writecsv.csv", "worm.csv"),
    ]:
        shutil.copyfile(source, folder / name)
    mammary = pd.read_csv(FOLDER / "mammary_deseq2.csv.gz")
    for name in ("deseq2.csv", "results.csv", "genes.csv"):
        mammary.to_csv(folder / name, index=False)
    human = pd.read_csv(shared / "labels/genage_human.csv")["symbol"]
    with gzip.open(worm_gaf, "rt") as file:
        worm = pd.Series(sorted(set(re.findall(r"^WB\t(WBGene\d+)", file.read(), re.MULTILINE))))
    lists = {
        "hits": human,
        "up": human[:60],
        "down": human[60:120],
        "expressed": human,
        "entrez": 170_000 + worm.index[:200],
    }
    for name, genes in lists.items():
        (folder / f"{name}.txt").write_text("\n".join(map(str, genes)))
    pd.DataFrame({"Gene stable ID": worm, "NCBI gene ID": 170_000 + worm.index}).to_csv(
        folder / "biomart.csv", index=False
    )
    (folder / "my_sets.gmt").write_text("\t".join(["My set", "", *mammary.iloc[:100, 0].astype(str)]))
    random = np.random.default_rng(0)
    trial = pd.DataFrame(random.normal(size=(80, 4)), columns=["age", "weight", "dose", "psa"])
    trial.assign(days=random.integers(1, 900, 80), relapsed=random.integers(0, 2, 80)).to_csv(
        folder / "trial.csv", index=False
    )
    variables = readers_variables()
    pd.DataFrame(variables["X"]).add_prefix("term").assign(**{"class": variables["y"]}).to_csv(
        folder / "small.csv", index=False
    )


def readers_variables():
    """What the Python examples take as given."""
    dataset, random = go_dataset(150), np.random.default_rng(0)
    X = dataset.X[:, :8].toarray()
    return {
        "X": X,
        "y": (X[:, 0] + random.random(150) > 0.7) * 1,
        "days": random.integers(1, 900, 150),
        "relapsed": random.integers(0, 2, 150),
    }
