"""Regenerate Tables 1 to 3 of Fabris et al. 2018 (doi:10.1093/bioinformatics/bty087) beside the published values.

    python scripts/paper_tables.py [--repeats 30] [--slow-repeats 1] [--shuffles 5] > tables.md

The first run downloads the paper's data. An interrupted run resumes.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import click
import numpy as np
import pandas as pd

from goforest.analysis import Analysis, train
from goforest.analysis.evaluation import run_evaluation
from goforest.cli.cluster import scheduler_option
from goforest.cli.shared import progress_bars
from goforest.data import load_example
from goforest.evaluation.protocol import Protocol, mtry_grid, sampling_name
from goforest.evaluation.result import ALL
from goforest.folders import data_folder
from goforest.forest.settings import ForestSettings
from goforest.phrases import count
from goforest.result import Reporter, Result

CLASSES = ["O", "U", "N", ALL]
FINAL_TREES, FINAL_MTRY = 300, 43
FORESTS = 30

TABLE_1 = {True: (0.758, 0.676, 0.707, 0.708), False: (0.733, 0.653, 0.698, 0.699)}
# fmt: off
TABLE_2 = {  # term: precision, hits
    "O": {
        "GO:2001198": (0.70, 2.90), "GO:0042605": (0.49, 5.80), "GO:0042611": (0.40, 6.73),
        "GO:0050431": (0.39, 2.83), "GO:0071294": (0.36, 7.97), "GO:0071556": (0.36, 6.45),
        "GO:0071276": (0.33, 5.07), "GO:0002479": (0.32, 14.57), "GO:0042590": (0.30, 23.97),
        "GO:0055038": (0.29, 3.93), "GO:0046686": (0.28, 4.73), "GO:0060333": (0.27, 35.73),
        "GO:0044548": (0.27, 0.95), "GO:0071402": (0.27, 0.93), "GO:0030670": (0.26, 5.07),
        "GO:0019865": (0.26, 1.13), "GO:0012507": (0.23, 10.27), "GO:0030176": (0.23, 5.20),
    },
    "N": {
        "GO:0004930": (1.00, 4480.70), "GO:0006396": (1.00, 2688.77), "GO:0050906": (1.00, 2388.67),
        "GO:0051606": (1.00, 2287.60), "GO:0050907": (1.00, 2237.87), "GO:0009593": (1.00, 2079.60),
        "GO:0004984": (1.00, 1768.10), "GO:0050911": (1.00, 1624.60), "GO:0005882": (1.00, 334.77),
        "GO:0034470": (1.00, 302.03), "GO:0006397": (1.00, 301.43), "GO:0031424": (1.00, 286.03),
        "GO:0000151": (1.00, 130.80), "GO:0007608": (1.00, 112.77), "GO:0032259": (1.00, 110.87),
        "GO:0016072": (1.00, 108.83), "GO:0045095": (1.00, 107.07), "GO:0000375": (1.00, 99.90),
    },
}
TABLE_3 = {  # term: IPM x 1,000
    "O": {
        "total": 12.2, "GO:0043005": 5.61, "GO:0097458": 5.55, "GO:1903561": 5.36, "GO:0070062": 5.33,
        "GO:0043230": 5.01, "GO:0044456": 4.7, "GO:0002376": 4.43, "GO:0042995": 4.25, "GO:0044421": 4.21,
        "GO:0031982": 3.77, "GO:0044444": 3.58, "GO:0002252": 3.45, "GO:0050896": 3.07, "GO:0002682": 2.72,
        "GO:0048731": 2.56,
    },
    "U": {
        "total": 13, "GO:0043005": 6.81, "GO:0097458": 6.51, "GO:0044456": 5.73, "GO:1903561": 5.15,
        "GO:0070062": 5.11, "GO:0042995": 4.82, "GO:0043230": 4.8, "GO:0044421": 4.27, "GO:0002376": 4.1,
        "GO:0031982": 3.79, "GO:0044444": 3.77, "GO:0050896": 3.04, "GO:0048731": 2.92, "GO:0002252": 2.88,
        "GO:0007399": 2.84,
    },
    "N": {
        "total": 14.3, "GO:0097458": 5.36, "GO:0043005": 5.31, "GO:1903561": 4.85, "GO:0070062": 4.77,
        "GO:0043230": 4.55, "GO:0044456": 4.43, "GO:0044421": 4.05, "GO:0042995": 4.03, "GO:0044444": 3.97,
        "GO:0002376": 3.91, "GO:0031982": 3.66, "GO:0050896": 3.21, "GO:0005515": 2.98, "GO:0048731": 2.79,
        "GO:0008150": 2.75,
    },
}
# fmt: on


def markdown(head: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    head = list(head)
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (head, ["---"] * len(head), *rows)) + "\n"


def tuned(analysis: Analysis, settings: ForestSettings, repeats: int, report: Reporter) -> Result:
    protocol, checkpoints = Protocol(repeats=repeats, tune=True), data_folder() / "unfinished"
    return run_evaluation(analysis, settings, protocol, checkpoints=checkpoints, report=report)


def areas(result: Result, column: str = "auroc") -> np.ndarray:
    return result.tables["performance"].set_index("class").loc[CLASSES, column].to_numpy()


def table_1(results: dict[bool, Result], shuffled: list[Result]) -> Iterator[str]:
    rows: list[tuple[str, Iterable[float]]] = []
    for undersample, result in results.items():
        name, repeats = sampling_name(undersample).capitalize(), result.meta["protocol"]["repeats"]
        rows += [
            (f"{name}: paper, 30 repeats", TABLE_1[undersample]),
            (f"{name}: here, {count(repeats, 'repeat')}", areas(result)),
        ]
    rows.append(("Annotation count alone", areas(results[True], "auroc_count")))
    if shuffled:
        rows.append(
            (f"Shuffled labels: mean of {len(shuffled)}", np.mean([areas(r) for r in shuffled], axis=0))
        )
    yield "### Table 1: AUROC\n"
    yield markdown(["", "O", "U", "N", "All"], ([name, *(f"{x:.3f}" for x in row)] for name, row in rows))
    for undersample, result in results.items():
        grid = result.tables["tuning"]
        cells = grid.assign(text=grid["auroc"].map("{:.3f}".format) + " (" + grid["chosen"].astype(str) + ")")
        wide = cells.pivot(index="mtry", columns="trees", values="text")
        yield f"Mean inner AUROC {sampling_name(undersample)}, and the folds that chose each pair:\n"
        yield markdown(["mtry", *(f"{trees} trees" for trees in wide)], wide.itertuples())


def mean_rankings(analysis: Analysis, mtry: int, report: Reporter) -> pd.DataFrame:
    """Means over forests, by class and term. `forests` counts those in which the term has a precision."""
    tables = []
    for seed in range(FORESTS):
        tables.append(
            train(replace(analysis, settings=ForestSettings(FINAL_TREES, mtry, seed=seed))).rankings
        )
        report(f"Ranking terms with mtry {mtry}", seed + 1, FORESTS)
    grouped = pd.concat(tables).groupby(["class", "term"])
    means = grouped[["precision", "hits", "coverage", "ipm"]].mean().astype(float)
    return means.assign(name=grouped["name"].first(), forests=grouped["precision"].count())


def table_2(means: pd.DataFrame, default: pd.DataFrame) -> Iterator[str]:
    for label, published in TABLE_2.items():
        ours, by_score = means.loc[label], default[default["class"] == label].set_index("term")["rank"]
        ordered = ours.round({"precision": 2}).sort_values(["precision", "coverage"], ascending=False)
        steady = ordered[ordered["forests"] >= 2 / 3 * FORESTS]
        tops = [len(published.keys() & set(t.index[: len(published)])) for t in (ordered, steady, by_score)]
        yield f"### Table 2: rule precision, class {label}\n"
        yield markdown(
            ["Rank", "Term", "Precision, paper", "here", "Hits, paper", "here", "Rank by score"],
            (
                [
                    rank,
                    f"{term} {ours['name'][term]}",
                    *(f"{value:.2f}" for value in (precision, ours["precision"][term])),
                    *(f"{value:,.1f}" for value in (hits, ours["hits"][term])),
                    by_score[term],
                ]
                for rank, (term, (precision, hits)) in enumerate(published.items(), 1)
            ),
        )
        yield (
            f"Of these {len(published)} terms, our top {len(published)} holds {tops[0]} by mean precision, {tops[1]} "
            f"by mean precision among the terms that have one in two thirds of the forests, and {tops[2]} by score.\n"
        )


def table_3(by_mtry: dict[int, pd.DataFrame]) -> Iterator[str]:
    names = by_mtry[FINAL_MTRY]["name"]
    for label, published in TABLE_3.items():
        ours = [means.loc[label, "ipm"].sort_values(ascending=False) * 1000 for means in by_mtry.values()]
        rows = [
            [
                rank,
                term if term == "total" else f"{term} {names[label, term]}",
                f"{value:.2f}",
                *(f"{ipm[term]:.2f} ({ipm.index.get_loc(term) + 1})" for ipm in ours),
            ]
            for rank, (term, value) in enumerate(published.items(), 1)
        ]
        shared = [len(published.keys() & set(ipm.index[: len(published)])) for ipm in ours]
        yield f"### Table 3: IPM × 1,000 (and rank), class {label}\n"
        yield markdown(
            ["Rank", "Term", "Paper", *(f"Here, mtry {mtry}" for mtry in by_mtry)],
            [*rows, ["", f"Of these, in our top {len(published)}", "", *shared]],
        )


@click.command(help=__doc__)
@click.option("--repeats", default=30, show_default=True, help="Of the protocol with under-sampling.")
@click.option(
    "--slow-repeats", default=1, show_default=True, help="Of the protocol without it; 0 leaves it out."
)
@click.option("--shuffles", default=5, show_default=True, help="Runs of the protocol on shuffled labels.")
@scheduler_option
def main(repeats: int, slow_repeats: int, shuffles: int) -> None:
    dataset = load_example("paper")
    analysis = Analysis.of(dataset)
    with progress_bars() as report:
        results = {True: tuned(analysis, ForestSettings(), repeats, report)}
        if slow_repeats:
            results[False] = tuned(analysis, ForestSettings(undersample=False), slow_repeats, report)
        labels = (np.random.default_rng(seed).permutation(dataset.y) for seed in range(shuffles))
        shuffled = [tuned(Analysis.of(replace(dataset, y=y)), ForestSettings(), 1, report) for y in labels]
        by_mtry = {mtry: mean_rankings(analysis, mtry, report) for mtry in mtry_grid(dataset.X.shape[1])}
        default = train(analysis, report=report).rankings
    click.echo(
        "\n".join([*table_1(results, shuffled), *table_2(by_mtry[FINAL_MTRY], default), *table_3(by_mtry)])
    )


if __name__ == "__main__":
    main()
