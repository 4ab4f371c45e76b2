"""Whole processes on a list of human genes: our commands beside GSEApy's and goatools' plain enrichment.

    python -m benchmarks.whole_job GENES.txt [GENES.txt ...]

It needs `pip install gseapy`. The peers get the built-in annotations as the plain files that they read fastest:
GSEApy the very gene sets that we test, as a GMT, and goatools the ontology and each gene's own terms.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from goforest.data import Dataset, load_dataset
from goforest.data.builtin import builtin_annotations, builtin_ontology
from goforest.data.ontology.graph import ASPECTS

GSEAPY = """
import gseapy
found = gseapy.enrich(gene_list="study.txt", gene_sets="sets.gmt", background="population.txt", no_plot=True)
found.results.to_csv("out.tsv", sep="\\t")
"""


def write_genes(dataset: Dataset, folder: Path) -> None:
    """The list, its background, and each tested term's genes."""
    symbols, by_term = dataset.genes["symbol"].to_numpy(), dataset.X.tocsc()
    (folder / "study.txt").write_text("\n".join(symbols[dataset.y == dataset.foreground[0]]))
    (folder / "population.txt").write_text("\n".join(symbols))
    with (folder / "sets.gmt").open("w") as file:
        for column, (term, name) in enumerate(dataset.features[["term", "name"]][:-1].to_numpy()):
            genes = symbols[by_term.indices[by_term.indptr[column] : by_term.indptr[column + 1]]]
            print(term, name, *genes, sep="\t", file=file)


def write_ontology(folder: Path) -> None:
    """GO without its definitions, and the annotations before propagation."""
    ontology, annotations = builtin_ontology(), builtin_annotations()
    live = ontology.terms[~ontology.terms["obsolete"]]
    edges = ontology.edges[ontology.edges["parent"].isin(live.index)]
    tags = edges["relation"].map({"is_a": "is_a: ", "part_of": "relationship: part_of "}).astype("str")
    parents = (tags + edges["parent"].astype("str") + "\n").groupby(edges["child"].astype("str")).sum()
    with (folder / "go.obo").open("w") as file:
        file.write(f"format-version: 1.2\ndata-version: {ontology.release}\n\n")
        for term, name, aspect in live[["name", "aspect"]].itertuples():
            file.write(
                f"[Term]\nid: {term}\nname: {name}\nnamespace: {ASPECTS[aspect]}\n{parents.get(term, '')}\n"
            )
    links = annotations.links[annotations.links["evidence"] != "ND"].drop_duplicates(["gene", "term"])
    symbols = annotations.genes["symbol"].to_numpy()[links["gene"]]
    links["term"].astype("str").groupby(symbols).agg(";".join).to_csv(
        folder / "terms.txt", sep="\t", header=False
    )


def timed(command: list[str], folder: Path, **environment: str) -> tuple[float, float, float]:
    """Seconds, processor seconds and peak GB."""
    shutil.rmtree(folder / "results", ignore_errors=True)
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"This failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def compare(genes: Path, folder: Path, repeats: int) -> None:
    dataset = load_dataset(lists={genes.stem: genes})
    write_genes(dataset, folder)
    programs, ours = Path(sys.executable).parent, ["--list", str(genes.resolve()), "--out", "results"]
    files = ["study.txt", "population.txt", "terms.txt", "--obo=go.obo", "--outfile=out.tsv"]
    commands = {
        "GSEApy enrich": [sys.executable, "-c", GSEAPY],
        "goforest findings": [str(programs / "goforest"), "findings", *ours],
        "goatools find_enrichment": [str(programs / "find_enrichment.py"), *files, "-r", "--method=fdr_bh"],
        "goforest run": [str(programs / "goforest"), "run", *ours],
    }
    # The commands take turns, so that a busy moment slows all alike. The first round only fills the caches.
    rounds = [[timed(command, folder) for command in commands.values()] for _ in range(repeats + 1)][1:]
    medians = [
        [statistics.median(part) for part in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)
    ]
    size = (folder / "results" / "analysis.goforest").stat().st_size / 1e6
    print(f"\n{genes.name}: {(dataset.y == dataset.foreground[0]).sum()} genes, an analysis of {size:.1f} MB")
    for place, (name, (seconds, processor, peak)) in enumerate(zip(commands, medians, strict=True)):
        ratio = f"{medians[place - 1][0] / seconds:6.2f} times as fast" if place % 2 else ""
        print(f"{name:26}{seconds:6.2f} s{processor:6.2f} CPU s{peak:6.2f} GB{ratio}", flush=True)


@click.command()
@click.argument("lists", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--repeats", default=5, show_default=True)
def main(lists: tuple[Path, ...], repeats: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        write_ontology(Path(name))
        for genes in lists:
            compare(genes, Path(name), repeats)


if __name__ == "__main__":
    main()
