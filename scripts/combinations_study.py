"""Measure how often planted combinations are found, and how often labels without one give any.

python scripts/combinations_study.py [STUDY ...] [--data paper|androgen] [--sets N] [--seed S]
"""

import argparse
import functools
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from decoy_study import example

from goforest.enrichment.adjusted import StratifiedGenes, adjusted_test
from goforest.enrichment.combinations import Passed, find_combinations
from goforest.enrichment.shortlist import SearchSpace
from goforest.enrichment.themes import find_themes

BACKGROUND = 400  # genes of the class that nothing planted puts there
SIZES, SHARE = (40, 60), 0.6  # of a planted combination
ALIKE = 0.5  # no term has this Jaccard index with a planted combination
SAME = 0.7  # a combination with this Jaccard index is the planted one


class Labels(NamedTuple):
    in_class: np.ndarray
    planted: np.ndarray | None = None  # the genes of a planted combination


class Simulation:
    """Label sets on an example's genes and terms."""

    def __init__(self, name: str) -> None:
        data = example(name)
        self.genes = StratifiedGenes(data.X, data.counts)
        self.space = SearchSpace(self.genes)
        self.by_count = BACKGROUND * data.counts / data.counts.sum()
        self.real = data.codes == np.argsort(np.bincount(data.codes))[-2]

    def combinations(self, in_class: np.ndarray) -> tuple[list[Passed], float]:
        """With the seconds of CPU that they take."""
        [test] = adjusted_test(self.genes, [in_class])
        leads = np.unique(find_themes(self.genes, in_class, test, np.zeros(len(test.p), bool))[1])
        started = time.process_time()
        return find_combinations(self.space, in_class, leads), time.process_time() - started

    def shuffled(self, random: np.random.Generator) -> Labels:
        return Labels(random.permutation(len(self.by_count)) < BACKGROUND)

    def by_square(self, random: np.random.Generator) -> Labels:
        return Labels(self._drawn(random, BACKGROUND * self.by_count**2 / (self.by_count**2).sum(), []))

    def terms(self, random: np.random.Generator, number: int) -> Labels:
        """Genes drawn by count, and 60% of the genes of some terms, whose sizes are spread from 20 to 500."""
        sets = []
        for size in np.exp(random.uniform(np.log(20), np.log(500), number)):
            near = np.flatnonzero(np.abs(self.genes.term_sizes / size - 1) <= 0.2)
            sets.append(self.space.rows(random.choice(near)))
        return Labels(self._drawn(random, self.by_count, sets))

    def combination(
        self, random: np.random.Generator, n_terms: int, share: float = SHARE, on_real: bool = False
    ) -> Labels:
        rows = self._unlike_any_term(random, n_terms)
        return Labels(self._drawn(random, self.real if on_real else self.by_count, [rows], share), rows)

    def _drawn(
        self, random: np.random.Generator, chances: np.ndarray, sets: list[np.ndarray], share: float = SHARE
    ) -> np.ndarray:
        chances = chances.astype(float)
        for rows in sets:
            chances[rows] = share
        return random.random(len(chances)) < chances

    def _unlike_any_term(self, random: np.random.Generator, n_terms: int) -> np.ndarray:
        """The genes that some random terms share. Leaving out one of the terms at least doubles them."""
        sizes = self.genes.term_sizes
        able = (sizes >= 2 * SIZES[0]) & self.space.is_part
        while True:
            terms = [random.choice(np.flatnonzero(able))]
            for left in reversed(range(n_terms - 1)):
                shared = self._shared(self.space.rows(*terms))
                fits = able & (
                    shared >= 2 * SIZES[0] if left else (shared >= SIZES[0]) & (shared <= SIZES[1])
                )
                terms.append(random.choice(np.flatnonzero(fits)) if fits.any() else terms[0])
            rows = self.space.rows(*terms)
            shared = self._shared(rows)
            fewer = (self.space.rows(*terms[:k], *terms[k + 1 :]) for k in range(n_terms))
            if (shared / (sizes + len(rows) - shared)).max() < ALIKE and min(map(len, fewer)) >= 2 * len(
                rows
            ):
                return rows

    def _shared(self, rows: np.ndarray) -> np.ndarray:
        return self.space.by_gene[rows].sum(axis=0)


STUDIES: dict[str, tuple[Callable[[Simulation, np.random.Generator], Labels], int]] = {
    "pair": (functools.partial(Simulation.combination, n_terms=2), 100),
    "pair-on-real": (functools.partial(Simulation.combination, n_terms=2, on_real=True), 50),
    "weak-pair": (functools.partial(Simulation.combination, n_terms=2, share=0.4), 50),
    "triple": (functools.partial(Simulation.combination, n_terms=3), 50),
    "shuffled": (Simulation.shuffled, 200),
    "by-count": (functools.partial(Simulation.terms, number=0), 200),
    "by-square": (Simulation.by_square, 200),
    "one-term": (functools.partial(Simulation.terms, number=1), 200),
    "six-terms": (functools.partial(Simulation.terms, number=6), 100),
}


def run(simulation: Simulation, name: str, sets: int, seed: int) -> None:
    with_any = found = others = 0
    seconds = []
    for number in range(sets):
        labels = STUDIES[name][0](simulation, np.random.default_rng([seed, number, *name.encode()]))
        passed, taken = simulation.combinations(labels.in_class)
        same = labels.planted is not None and any(
            _jaccard(one.rows, labels.planted) >= SAME for one in passed
        )
        with_any, found, others = with_any + bool(passed), found + same, others + len(passed) - same
        seconds.append(taken)
    print(
        f"{name}: of {sets} sets, {with_any} give a combination and {found} the planted one; {others} other "
        f"combinations; median {np.median(seconds):.2f} s of CPU, longest {max(seconds):.2f} s",
        flush=True,
    )


def _jaccard(first: np.ndarray, second: np.ndarray) -> float:
    return len(np.intersect1d(first, second)) / len(np.union1d(first, second))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "studies", nargs="*", metavar="STUDY", help=f"of {', '.join(STUDIES)}; all by default"
    )
    parser.add_argument("--data", choices=["paper", "androgen"], default="paper")
    parser.add_argument("--sets", type=int, help="label sets of each kind")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.studies) - set(STUDIES):
        parser.error(f"there is no study {min(unknown)}")
    simulation = Simulation(arguments.data)
    for name in arguments.studies or STUDIES:
        run(simulation, name, arguments.sets or STUDIES[name][1], arguments.seed)


if __name__ == "__main__":
    main()
