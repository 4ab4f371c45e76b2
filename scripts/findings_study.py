"""Measure the adjusted test and its themes on labels whose truth is known, beside other tools.

python scripts/findings_study.py STUDY [--sets N] [--seed S]

`themes` needs R's goseq, and `ranked` needs GSEApy. The label sets of `planted` are those of decoy_study.py.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from decoy_study import STUDIES, Genes, example, false_terms, small
from scipy import stats

from goforest.enrichment.adjusted import StratifiedGenes, adjusted_test
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.enrichment.ranked import ranked_test
from goforest.enrichment.themes import find_themes

# How a gene's chance of being picked follows its annotation count.
CURVES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "shuffled": np.ones_like,
    "linear": lambda counts: counts,
    "square": np.square,
    "inverse": lambda counts: 1 / counts,
    "step": lambda counts: 1 + 5 * (counts > np.quantile(counts, 0.8)),
    "hump": lambda counts: stats.norm.pdf(stats.zscore(np.log(counts)), scale=0.6),
}
THEME_SIZES = (20, 30, 50, 80, 120, 200)
THEME_SHARES = {"strong": (0.5,) * 6, "weak": (0.6, 0.6, 0.3, 0.3, 0.2, 0.2)}  # of each term's genes
SAME, RELATED = 0.7, 0.2  # Jaccard indexes of genes: a planted term is found, or a lead is not stray
GOSEQ_SETS = 6  # goseq takes 15 s a set, so it runs on the first few
GOSEQ = """
suppressMessages(library(goseq)); setwd(commandArgs(TRUE)[1])
genes <- read.csv("genes.csv"); terms <- read.csv("terms.csv", colClasses = "character")
for (set in names(genes)[-1]) {
  weights <- nullp(setNames(genes[[set]], seq_len(nrow(genes)) - 1), bias.data = genes$count, plot.fit = FALSE)
  write.csv(goseq(weights, gene2cat = terms, use_genes_without_cat = TRUE)[1:2], paste0(set, ".csv"))
}
"""


def null(sets: int, seed: int) -> None:
    """Label sets with any discovery. The paper's genes get two classes of its sizes; 300 genes get one of 60."""
    rows, paper = [], example("paper")
    large = StratifiedGenes(paper.X, paper.counts)
    for name, curve in CURVES.items():
        for number in range(sets):
            random = np.random.default_rng([seed, number, *name.encode()])
            few = small(random)
            for size, counts, genes, ends in (
                ("large", paper.counts, large, (420, 567)),
                ("300 genes", few.counts, StratifiedGenes(few.X, few.counts), (60,)),
            ):
                order = np.argsort(random.exponential(1 / curve(counts.astype(float).clip(1))))
                picked = random.permutation(order[: ends[-1]])
                classes = [np.isin(np.arange(len(counts)), part) for part in np.split(picked, ends[:-1])]
                found = any(test.fdr.min() <= FDR_LEVEL for test in adjusted_test(genes, classes))
                fisher = any(_fisher_fdr(genes, in_class).min() <= FDR_LEVEL for in_class in classes)
                rows.append({"data": size, "labels": name, "adjusted": found, "Fisher": fisher})
    print(f"Of {sets} sets:\n{pd.DataFrame(rows).groupby(['data', 'labels'], sort=False).sum().unstack(0)}")


def planted(sets: int, seed: int) -> None:
    paper, rows = example("paper"), []
    genes = StratifiedGenes(paper.X, paper.counts)
    for number in range(sets):
        labels = STUDIES["planted"].labels(paper, np.random.default_rng([seed, number, *b"planted"]))
        assert labels.chances is not None
        false, in_class = false_terms(paper, labels.chances)[genes.features], labels.codes == 1
        fdrs = {"adjusted": adjusted_test(genes, [in_class, labels.codes == 2])[0].fdr}
        for test, fdr in (fdrs | {"Fisher": _fisher_fdr(genes, in_class)}).items():
            found = fdr <= FDR_LEVEL
            hits = np.isin([term for term, _, _ in labels.planted], genes.features[found])
            rows.append((test, hits.sum(), len(hits), found.sum(), (found & false).sum()))
    print(
        pd.DataFrame(rows, columns=["test", "found", "planted", "discoveries", "false"]).groupby("test").sum()
    )


def themes(sets: int, seed: int) -> None:
    """Six terms among 200 genes drawn by count. The other tools' answer is their six best terms."""
    paper, rows = example("paper"), []
    genes = StratifiedGenes(paper.X, paper.counts)
    for name, shares in THEME_SHARES.items():
        randoms = (np.random.default_rng([seed, number, *name.encode()]) for number in range(sets))
        labels = [_six_terms(paper, genes, shares, random) for random in randoms]
        by_goseq = _goseq(genes, paper.counts, [in_class for in_class, _ in labels[:GOSEQ_SETS]])
        for number, (in_class, truth) in enumerate(labels):
            [test] = adjusted_test(genes, [in_class])
            answers = {
                "themes": np.unique(find_themes(genes, in_class, test, np.zeros(len(test.p), bool))[1]),
                "Fisher": np.argsort(_fisher_p(genes, in_class))[:6],
            }
            if number < GOSEQ_SETS:
                answers["goseq"] = by_goseq[number][:6]
            for tool, leads in answers.items():
                alike = _jaccard(genes, truth, leads)
                found, stray = (
                    (alike.max(axis=1, initial=0) >= SAME).sum(),
                    (alike.max(axis=0) < RELATED).sum(),
                )
                rows.append(
                    (
                        name,
                        "first" if number < GOSEQ_SETS else "rest",
                        tool,
                        found,
                        len(truth),
                        len(leads),
                        stray,
                    )
                )
    columns = ["effects", "sets", "tool", "found", "planted", "leads", "stray"]
    print(pd.DataFrame(rows, columns=columns).groupby(columns[:3]).sum())


def ranked(sets: int, seed: int) -> None:
    """Scores of SD 1 that rise with the count, with and without 12 shifted terms, on 1,500 terms of 15 to 500 genes."""
    import gseapy

    paper, rows = example("paper"), []
    sizes, count = paper.X[:, :-1].sum(axis=0), stats.zscore(np.log(paper.counts.clip(1)))
    for number in range(sets):
        random = np.random.default_rng([seed, number])
        X = paper.X[:, random.choice(np.flatnonzero((sizes >= 15) & (sizes <= 500)), 1500, replace=False)]
        genes = StratifiedGenes(X, paper.counts)
        members = {str(k): list(map(str, genes.by_term[[k]].indices)) for k in range(X.shape[1])}
        truth = random.choice(np.flatnonzero(genes.term_sizes >= 30), 12, replace=False)
        for name, slope, shift in (
            ("planted", 0, 0.5),
            ("planted and count", 0.3, 0.5),
            ("count alone", 0.3, 0),
        ):
            signal = genes.by_term[truth].T @ np.resize([shift, -shift], 12)
            scores = slope * count + signal + random.normal(size=len(count))
            high, low = ranked_test(genes, scores, {1: scores > 1, -1: scores < -1})
            theirs = gseapy.prerank(pd.Series(scores).rename(index=str), members, seed=seed, threads=1).res2d
            theirs = theirs[theirs["FDR q-val"] <= FDR_LEVEL]
            signs = {
                "adjusted": 1 * (high.fdr <= FDR_LEVEL) - (low.fdr <= FDR_LEVEL),
                "prerank": np.zeros(1500),
            }
            signs["prerank"][theirs["Term"].astype(int)] = np.sign(theirs["NES"].astype(float))
            true_shift = genes.by_term @ signal / genes.term_sizes
            for tool, sign in signs.items():
                # A discovery is false if its genes were shifted that way by under a tenth of a planted shift.
                false = (sign != 0) & (sign * true_shift <= shift / 10)
                hits = (sign[truth] * true_shift[truth] > 0).sum()
                rows.append((name, tool, hits, 12 * bool(shift), np.count_nonzero(sign), false.sum()))
    columns = ["scores", "tool", "found", "planted", "discoveries", "false"]
    print(pd.DataFrame(rows, columns=columns).groupby(columns[:2]).sum())


def _six_terms(
    paper: Genes, genes: StratifiedGenes, shares: tuple[float, ...], random: np.random.Generator
) -> tuple[np.ndarray, list[int]]:
    """No planted term shares a fifth of its genes with another, or they would be one theme."""
    chances, chosen = 200 * paper.counts / paper.counts.sum(), list[int]()
    for size, share in zip(THEME_SIZES, shares, strict=True):
        shared = (genes.by_term @ genes.by_term[chosen].T).toarray()
        apart = (shared < RELATED * genes.term_sizes[chosen]).all(axis=1)
        chosen.append(random.choice(np.flatnonzero(apart & (np.abs(genes.term_sizes / size - 1) <= 0.2))))
        rows = genes.by_term[chosen[-1:]].indices
        chances[rows] = np.maximum(chances[rows], share)
    return random.random(len(chances)) < chances, chosen


def _jaccard(genes: StratifiedGenes, first: list[int], second: np.ndarray) -> np.ndarray:
    shared = (genes.by_term[first] @ genes.by_term[second].T).toarray()
    return shared / (genes.term_sizes[first][:, None] + genes.term_sizes[second] - shared)


def _fisher_p(genes: StratifiedGenes, in_class: np.ndarray) -> np.ndarray:
    pairs, pair_of = np.unique([genes.by_term @ in_class, genes.term_sizes], axis=1, return_inverse=True)
    return stats.hypergeom.sf(pairs[0] - 1, len(in_class), pairs[1], in_class.sum())[pair_of].clip(0, 1)


def _fisher_fdr(genes: StratifiedGenes, in_class: np.ndarray) -> np.ndarray:
    return stats.false_discovery_control(_fisher_p(genes, in_class))


def _goseq(genes: StratifiedGenes, counts: np.ndarray, classes: list[np.ndarray]) -> list[np.ndarray]:
    """For each class, the terms in goseq's order, with the annotation count as its bias."""
    terms, rows = genes.by_term.nonzero()
    labels = {f"set{number}": in_class.astype(int) for number, in_class in enumerate(classes)}
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame({"count": counts} | labels).to_csv(Path(folder, "genes.csv"), index=False)
        pd.DataFrame({"gene": rows, "term": terms}).to_csv(Path(folder, "terms.csv"), index=False)
        Path(folder, "run.R").write_text(GOSEQ)
        subprocess.run(["Rscript", Path(folder, "run.R"), folder], check=True, capture_output=True)
        return [pd.read_csv(Path(folder, f"{name}.csv"))["category"].to_numpy() for name in labels]


def main() -> None:
    studies = {"null": (null, 200), "planted": (planted, 10), "themes": (themes, 50), "ranked": (ranked, 3)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", choices=studies)
    parser.add_argument("--sets", type=int, help="label sets of each kind")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    study, sets = studies[arguments.study]
    study(arguments.sets or sets, arguments.seed)


if __name__ == "__main__":
    main()
