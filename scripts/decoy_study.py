"""Measure the decoy test's error rate, power and steadiness, with Fisher's test on the same label sets.

python scripts/decoy_study.py [STUDY ...] [--sets N] [--seed S] [--jobs J]
"""

import argparse
import functools
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.data import TOTAL, load_example
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.enrichment.fisher import fisher_columns
from goforest.enrichment.strata import stratify
from goforest.forest.matrix import pack
from goforest.forest.settings import ForestSettings
from goforest.stats.decoy import decoy_test

LEAST_TRUE_FOLD = (
    1.1  # a discovery is false if its genes' true chance of the class is below this multiple of chance
)


class Genes(NamedTuple):
    X: sparse.csr_array  # terms, then the annotation count
    counts: np.ndarray
    classes: np.ndarray
    codes: np.ndarray


class Labels(NamedTuple):
    codes: np.ndarray
    chances: np.ndarray | None = None  # each gene's true chance of class 1, where terms were planted in it
    planted: tuple[tuple[int, int, float], ...] = ()  # a term's column, nominal size and share in class 1


@functools.cache
def example(name: str) -> Genes:
    dataset = load_example(name)
    order = np.argsort((dataset.features["term"] == TOTAL).to_numpy(), kind="stable")
    return Genes(dataset.X[:, order], dataset.annotation_counts(), *np.unique(dataset.y, return_inverse=True))


def small(random: np.random.Generator, n_terms: int | None = None, in_class: int = 150) -> Genes:
    """300 genes of the androgen example in two classes, with the terms that annotate at least 10 of them."""
    whole = example("androgen")
    rows = random.choice(len(whole.codes), 300, replace=False)
    terms = np.flatnonzero(whole.X[rows][:, :-1].sum(axis=0) >= 10)
    columns = np.append(random.permutation(terms)[:n_terms], whole.X.shape[1] - 1)
    codes = (np.arange(len(rows)) < in_class).astype(np.int64)
    return Genes(whole.X[rows][:, columns], whole.counts[rows], np.array(["rest", "picked"]), codes)


def shuffled(genes: Genes, random: np.random.Generator) -> Labels:
    return Labels(random.permutation(genes.codes))


def by_count(genes: Genes, random: np.random.Generator) -> Labels:
    """The genes of all classes but the largest are drawn in proportion to annotation count. Class sizes stay."""
    largest = np.bincount(genes.codes).argmax()
    others = random.permutation(genes.codes[genes.codes != largest])
    codes = np.full(len(genes.codes), largest)
    codes[random.choice(len(codes), len(others), replace=False, p=genes.counts / genes.counts.sum())] = others
    return Labels(codes)


def planted(
    genes: Genes, random: np.random.Generator, effects: list[tuple[int, float]], background: list[int]
) -> Labels:
    """Classes 1, 2, ... get about `background` genes by annotation count, and class 1 a share of some terms' genes."""
    chances = np.outer(background, genes.counts / genes.counts.sum()).clip(max=0.9 / len(background))
    by_term = sparse.csr_array(genes.X[:, :-1].T)
    chosen: list[tuple[int, int, float]] = []
    sizes = np.diff(by_term.indptr)
    for size, share in effects:
        free = np.setdiff1d(np.flatnonzero(np.abs(sizes / size - 1) <= 0.2), [term for term, _, _ in chosen])
        term = random.choice(free)
        rows = by_term[[term]].indices
        chances[0, rows] = np.maximum(chances[0, rows], share)
        chosen.append((term, size, share))
    codes = (random.random(len(genes.codes)) >= chances.cumsum(axis=0)).sum(axis=0) + 1
    return Labels(codes % len(genes.classes), chances[0], tuple(chosen))


class Study(NamedTuple):
    genes: Callable[[np.random.Generator], Genes]
    labels: Callable[[Genes, np.random.Generator], Labels]
    sets: int
    settings: ForestSettings = ForestSettings()


def paper(_random: np.random.Generator) -> Genes:
    return example("paper")


def androgen(_random: np.random.Generator) -> Genes:
    return example("androgen")


def real(genes: Genes, _random: np.random.Generator) -> Labels:
    return Labels(genes.codes)


PAPER_EFFECTS = [(size, share) for size in (15, 15, 15, 50, 50, 150) for share in (0.15, 0.3, 0.6)]
SMALL_EFFECTS = [(15, 0.95), (40, 0.75), (40, 0.95)]
STUDIES = {
    "real": Study(paper, real, 2),
    "shuffled": Study(paper, shuffled, 40, ForestSettings(trees=200)),
    "by-count": Study(paper, by_count, 40, ForestSettings(trees=200)),
    "by-count-full": Study(paper, by_count, 6),
    "planted": Study(paper, functools.partial(planted, effects=PAPER_EFFECTS, background=[200, 147]), 10),
    "androgen-real": Study(androgen, real, 2),
    "androgen": Study(androgen, by_count, 10, ForestSettings(trees=100)),
    "small": Study(small, by_count, 40),
    "small-20-trees": Study(small, by_count, 40, ForestSettings(trees=20)),
    "small-8-terms": Study(functools.partial(small, n_terms=8), by_count, 40),
    "small-no-undersampling": Study(
        functools.partial(small, in_class=60), by_count, 20, ForestSettings(undersample=False)
    ),
    "small-planted": Study(small, functools.partial(planted, effects=SMALL_EFFECTS, background=[60]), 30),
}


def false_terms(genes: Genes, chances: np.ndarray) -> np.ndarray:
    """Whether each feature's genes are no likelier to be in class 1 than like genes are."""
    strata = stratify(genes.counts)
    by_chance = (np.bincount(strata, chances) / np.bincount(strata))[strata]
    return chances @ genes.X < LEAST_TRUE_FOLD * (by_chance @ genes.X)


def run(name: str, sets: int | None, seed: int, n_jobs: int) -> None:
    study, rows, powers, discoveries = STUDIES[name], [], [], []
    for number in range(sets or study.sets):
        random = np.random.default_rng([seed, number, *name.encode()])
        genes = study.genes(random)
        labels, matrix = study.labels(genes, random), pack(genes.X)
        settings = replace(study.settings, seed=int(random.integers(2**32)))
        started = time.perf_counter(), time.process_time()
        result = decoy_test(matrix, labels.codes, genes.classes, settings, counts=genes.counts, n_jobs=n_jobs)
        seconds = (
            f"{time.perf_counter() - started[0]:.1f} s ({time.process_time() - started[1]:.1f} s of CPU)"
        )
        table = result.tables["significance"]
        decoy = {column: table[column].to_numpy().reshape(len(genes.classes), -1) for column in ("p", "fdr")}
        discoveries.append(decoy["fdr"] <= FDR_LEVEL)
        for test, columns in {"decoy": decoy, "Fisher": fisher_columns(matrix, labels.codes)}.items():
            found = columns["fdr"] <= FDR_LEVEL
            for c, label in enumerate(genes.classes):
                row = {"test": test, "class": label, "sets with any": found[c].any(), "found": found[c].sum()}
                row |= {f"p <= {p}": np.mean(columns["p"][c, matrix.is_term] <= p) for p in (0.05, 0.01)}
                if labels.chances is not None and c == 1:
                    row["false share"] = found[c, false_terms(genes, labels.chances)].sum() / max(
                        row["found"], 1
                    )
                rows.append(row)
            powers += [(test, size, share, found[1, term]) for term, size, share in labels.planted]

    print(
        f"\n{name}: {len(discoveries)} sets; {result.meta['shuffles']} x {result.meta['trees_per_forest']} trees"
    )
    print(f"The last test took {seconds}. Means over the sets:")
    groups = pd.DataFrame(rows).groupby(["test", "class"])
    print(
        groups.mean().assign(**{"sets with any": groups["sets with any"].sum()}).round(4).to_string(na_rep="")
    )
    if powers:
        hits = pd.DataFrame(powers, columns=["test", "genes", "share", "found"])
        print(hits.groupby(["genes", "share", "test"])["found"].agg(["sum", "size"]).unstack().to_string())
    if study.labels is real and len(discoveries) > 1:
        for label, first, second in zip(genes.classes, *discoveries[:2], strict=True):
            jaccard = (first & second).sum() / max((first | second).sum(), 1)
            print(f"{label}: two seeds found {first.sum()} and {second.sum()}; Jaccard index {jaccard:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "studies", nargs="*", metavar="STUDY", help=f"any of {', '.join(STUDIES)}; default: all"
    )
    parser.add_argument("--sets", type=int, help="label sets in each study")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    if unknown := set(arguments.studies) - set(STUDIES):
        parser.error(f"there is no study {', '.join(sorted(unknown))}")
    for name in arguments.studies or STUDIES:
        run(name, arguments.sets, arguments.seed, arguments.jobs)


if __name__ == "__main__":
    main()
