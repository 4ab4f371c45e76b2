"""Rerun the study of Nembrini 2019 (doi:10.1093/bioinformatics/bty1025) on seven of its tables.

    python scripts/nembrini_study.py TABLES --out DIR

TABLES is a folder with the files named in `TABLES` below. The paper's effect sizes were not available, so the
simulations use ours. Each part's results are kept in DIR, and a second run with the same settings reuses them.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from goforest.cli.cluster import scheduler_option
from goforest.cli.shared import progress_bars
from goforest.data import load_dataset
from goforest.forest.settings import ForestSettings
from goforest.result import Reporter
from goforest.stats.calibration import Study, rejection_rates, run_study
from goforest.stats.methods import Options
from goforest.stats.simulation import TABLE_EFFECTS, Scenario
from goforest.stats.subject import Sample, subject_of

TABLES: dict[str, dict[str, Any]] = {
    "wpbc": {"outcome": "status", "drop": ["time"]},
    "saheart": {"outcome": "chd"},
    "bloodbrain": {"outcome": "logBBB"},
    "prostate": {"outcome": "lpsa", "drop": ["train"]},
    "nki70": {"outcome": "time", "event": "event"},
    "gbsg2": {"outcome": "time", "event": "cens"},
    "parkinsons": {"outcome": "status", "drop": ["name"]},
}
GRADES = {"I": 1, "II": 2, "III": 3, "Well diff": 1, "Intermediate": 2, "Poorly diff": 3}
SHAPE_TESTS = ["pimp", "outcome-permutation", "outcome-air"]
POWER_TESTS = [*SHAPE_TESTS, "pimp-parametric", "outcome-air-gaussianised", "hapfelmeier-ulm", "xforest"]
TREES = 100

Tables = dict[str, pd.DataFrame]


def read_sample(folder: Path, name: str, scratch: Path) -> Sample:
    """A table with tumour grade as one ordered column, so that it has the paper's number of features."""
    table = pd.read_csv(folder / f"{name}.csv").drop(columns=TABLES[name].get("drop", []))
    grades = {column: table[column].map(GRADES) for column in ("tgrade", "Grade") if column in table}
    table.assign(**grades).set_axis("row" + table.index.astype(str)).to_csv(scratch, index_label="id")
    options = {key: value for key, value in TABLES[name].items() if key != "drop"}
    sample = subject_of(load_dataset(matrix=scratch, **options))
    scratch.unlink()
    return sample


def study_of(
    sample: Sample, tests: list[str], scenarios: list[Scenario], replicates: int, draws: int
) -> Study:
    """The paper's settings: maxstat for AIR, and for xForest half the trees of an outcome permutation."""

    def options(test: str) -> Options:
        trees = TREES * (draws + 1) // 2 if test == "xforest" else TREES
        criterion = "maxstat" if test == "xforest" or "air" in test else None
        return Options(trees, draws, criterion, own_copies=True, stop_early=True, max_hours=np.inf)

    return Study(
        sample,
        {test: options(test) for test in tests},
        scenarios,
        replicates,
        ForestSettings(undersample=False),
    )


def shapes(sample: Sample, replicates: int, draws: int, jobs: int, report: Reporter) -> Tables:
    """Section 3.2: no feature, five features and all features matter."""
    every = np.random.default_rng(0).choice(TABLE_EFFECTS, sample.matrix.n_features)
    scenarios = [
        Scenario("A: none matter", "shuffled"),
        Scenario("B: five matter", "planted", TABLE_EFFECTS),
        Scenario("C: all matter", "planted", tuple(every)),
    ]
    return run_study(
        study_of(sample, SHAPE_TESTS, scenarios, replicates, draws), n_jobs=jobs, report=report
    ).tables


def power(sample: Sample, replicates: int, draws: int, jobs: int, report: Reporter) -> Tables:
    """Section 4.1: five effects, each in one feature, or in four if there are more than ten features."""
    scenario = Scenario("planted", "planted", TABLE_EFFECTS * (4 if sample.matrix.n_features > 10 else 1))
    return run_study(
        study_of(sample, POWER_TESTS, [scenario], replicates, draws), n_jobs=jobs, report=report
    ).tables


def kept(folder: Path, compute: Callable[..., Tables], *arguments: Any) -> Tables:
    if not folder.exists():
        tables, partial = compute(*arguments), folder.with_suffix(".partial")
        partial.mkdir(exist_ok=True)
        for name, table in tables.items():
            table.to_csv(partial / f"{name}.tsv", sep="\t", index=False)
        partial.rename(folder)
    return {path.stem: pd.read_csv(path, sep="\t") for path in folder.glob("*.tsv")}


def show(title: str, table: pd.DataFrame) -> None:
    click.echo(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format)}")


@click.command(help=__doc__)
@click.argument("tables", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default="nembrini-study", show_default=True
)
@click.option(
    "--replicates", default=25, show_default=True, help="Of each table in section 4.1. The paper has 1,000."
)
@click.option("--shape-replicates", default=200, show_default=True, help="Of each scenario in section 3.2.")
@click.option("--permutations", default=39, show_default=True, help="The paper has 100.")
@click.option("--jobs", default=-1, help="Threads.  [default: all cores]")
@scheduler_option
def main(
    tables: Path, out: Path, replicates: int, shape_replicates: int, permutations: int, jobs: int
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    samples = {name: read_sample(tables, name, out / "table.csv") for name in TABLES}
    with progress_bars() as report:

        def run(part: Callable[..., Tables], name: str, count: int) -> Tables:
            folder = out / f"{part.__name__}-{name}-{count}x{permutations}"
            return kept(
                folder, part, samples[name], count, permutations, jobs, lambda _, *done: report(name, *done)
            )

        shaped = run(shapes, "parkinsons", shape_replicates)
        powers = {name: run(power, name, replicates)["replicates"] for name in TABLES if name != "parkinsons"}

    click.echo(f"Effect sizes (ours, not the paper's), per standard deviation: {TABLE_EFFECTS}")
    click.echo(f"{permutations} permutations, {TREES} trees a forest, level 5%")
    counts = shaped["histograms"].pivot_table("count", ["scenario", "relevant", "method"], "bin")
    show(
        f"Section 3.2, {shape_replicates} replicates: share of p-values by tenth",
        counts.div(counts.sum(axis=1), axis=0),
    )
    every = pd.concat(powers, names=["table"]).reset_index("table")
    by_table = rejection_rates(every.assign(relevant=every["effect"] > 0), ["relevant", "method", "table"])
    show(
        f"Section 4.1, {replicates} replicates: type I error (not relevant) and mean power (relevant), by table",
        by_table.pivot_table("rate", ["relevant", "method"], "table", sort=False).sort_index(),
    )
    pooled = rejection_rates(every, ["method", "effect"])
    show("All tables: type I error, with its 95% interval", pooled[pooled["effect"] == 0].set_index("method"))
    by_effect = rejection_rates(every, ["method", "effect", "table"]).pivot_table("rate", "method", "effect")
    show("Mean over tables: type I error (effect 0) and power", by_effect)


if __name__ == "__main__":
    main()
