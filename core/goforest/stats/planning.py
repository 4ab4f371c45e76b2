"""Sizing a significance test before it runs: its forests, its cost and the smallest p-value that it can reach."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from goforest.errors import InputError
from goforest.forest.matrix import Matrix
from goforest.forest.outcomes import split_rule_for
from goforest.forest.settings import MAX_TREES, ForestSettings
from goforest.phrases import duration
from goforest.stats.decoy import SHUFFLES, plan_decoy_test
from goforest.stats.methods import CRITERION_NAMES, LEVEL, METHODS, Options, method_named
from goforest.stats.nulls import pools_of
from goforest.stats.pvalues import enough_to_stop
from goforest.stats.statistics import ranger_settings, too_rare, usual_criterion
from goforest.stats.subject import LARGEST_TAIL, TAIL_SHARE, Sample, in_classes

PERMUTATIONS = 100
REFIT_TREES = 100
FEWEST_TREES, USUAL_TREES = 500, 5000  # in a test's only forest
ROOT_DRAWS = 25  # such a forest is larger if it must be for each column to be drawn at this many roots
USUAL_SECONDS = 60  # and smaller if it would take longer
USUAL_COPIES, USUAL_CELLS = 32_000, 2**25  # xForest's room for more copies than it needs
MAX_CELLS = 2**27
WIDE = 1000  # features, beyond which 100 unpooled copies cannot give a p-value of much use

ENDS = (
    "The outcome is not classes, so the genes at each of its two ends are taken as a class: "
    f"{TAIL_SHARE:.0%} of the genes each, but at most {LARGEST_TAIL:,}."
)
WELL_STUDIED = (
    "A term can pass this test just because its genes are well studied. Only the decoy test allows for that."
)

# Nanoseconds for each draw, candidate and level of a tree, if the candidate is a term and if it is numeric.
PACE = {
    "gini": (0.6, 5.0),
    "entropy": (0.6, 5.0),
    "variance": (2.7, 6.5),
    "logrank": (6.0, 13.0),
    "maxstat": (0.8, 7.0),
}
CACHED_CELLS = 2**20  # numeric cells beyond which reading them slows a tree down
EFFORT = {"tdni": 1.0, "air": 1.1, "permutation": 1.5, "score": 1.3}  # relative to growing the tree


class Plan(NamedTuple):
    method: str
    settings: ForestSettings  # of each forest
    permutations: int
    stop_early: bool
    forests: int
    seconds: float  # of processor time, roughly
    smallest_p: float  # 0 where the p-value is read off a curve
    n_tested: int
    cautions: list[str]
    pools: np.ndarray | None = None  # see `pools_of`; only for xForest

    @property
    def fewest_discoveries(self) -> int:
        """How many features must reach the smallest p-value before any passes the FDR level."""
        return max(1, math.ceil(self.smallest_p * self.n_tested / LEVEL - 1e-9))

    def cost(self) -> str:
        forests = (
            "one forest" if self.forests == 1 else f"{'about ' * self.stop_early}{self.forests:,} forests"
        )
        return (
            f"Grows {forests} of {self.settings.trees:,} trees ({CRITERION_NAMES[self.settings.criterion]} splits), "
            f"in roughly {duration(self.seconds)} of processor time."
        )

    def reach(self) -> str:
        if not self.smallest_p:
            return "Its p-values are read off a curve, so they have no lower limit."
        about = "about " * (METHODS[self.method].scheme == "mirror")
        text = f"The smallest p-value that it can reach is {about}{self.smallest_p:.2g}."
        if self.pools is not None and np.ptp(sizes := np.bincount(self.pools)):
            text = f"{text[:-1]} ({1 / (1 + self.permutations * sizes.min()):.2g} for some features)."
        if self.smallest_p > LEVEL:
            return f"{text} So nothing can be significant at {LEVEL:.0%}."
        if self.fewest_discoveries > 1:
            text += f" So features can pass an FDR of {LEVEL:.0%} only {self.fewest_discoveries:,} or more at a time."
        return text


def default_for(subject: Sample) -> str:
    """The decoy test for GO data, and xForest for a table unless the table is too wide or too long for it."""
    if subject.counts is not None:
        return "decoy"
    matrix, pools = subject.matrix, pools_of(subject.matrix)
    fits = _cells(matrix, _usual_copies(matrix, pools)) <= MAX_CELLS
    if matrix.n_features > WIDE and not (fits and _needed_copies(pools) <= PERMUTATIONS):
        return "janitza"
    return "xforest" if fits else "outcome-air"


def plan_test(method: str, subject: Sample, settings: ForestSettings, options: Options) -> Plan:
    """Size a test, or refuse it and name one that can run.

    The decoy test grows forests with `settings`. The others take only its seed and under-sampling, and otherwise
    grow theirs as ranger does. `options` override either.
    """
    scheme = method_named(method).scheme
    names = ("trees", "criterion", "mtry", "min_split", "min_leaf", "max_depth")
    given = {name: getattr(options, name) for name in names if getattr(options, name) is not None}
    if scheme == "decoys":
        plan = _plan_decoys(subject, replace(settings, **given), options.permutations or SHUFFLES)
    else:
        plan = _plan_forests(method, subject, options, given | {"seed": settings.seed}, settings.undersample)
    if plan.seconds > 3600 * options.max_hours:
        raise InputError(
            f"{METHODS[method].label} would grow {plan.forests * plan.settings.trees:,} trees on these data, in "
            f"roughly {duration(plan.seconds)} of processor time. The limit is {duration(3600 * options.max_hours)}. "
            + _remedy(method, subject, "Ask for fewer trees or permutations")
        )
    return plan


def _plan_decoys(subject: Sample, settings: ForestSettings, shuffles: int) -> Plan:
    if len(subject.matrix.row_terms) == 0:
        raise InputError(
            "The decoy test needs terms, which are columns of 0 and 1, and these data have none. "
            + _remedy("decoy", subject, "")
        )
    settings.require_criterion("the decoy test", "entropy", "gini")
    cautions = [] if len(subject.classes) else [ENDS]
    if subject.counts is None and len(subject.matrix.numeric):
        cautions.append("The decoy test leaves out the features that are not 0/1.")
    subject = in_classes(subject)
    sized = plan_decoy_test(subject.matrix, subject.y, settings, shuffles)
    settings = replace(settings, trees=sized.trees_per_forest)
    seconds = shuffles * _forest_seconds(subject, settings, "score", 1)
    n_terms = int(subject.matrix.is_term.sum())
    return Plan("decoy", settings, shuffles, False, shuffles, seconds, sized.smallest_p, n_terms, cautions)


def _plan_forests(
    name: str, subject: Sample, options: Options, given: dict[str, Any], undersample: bool
) -> Plan:
    method, matrix, y = METHODS[name], subject.matrix, subject.y
    n_features, draws = matrix.n_features, options.permutations or PERMUTATIONS
    pools = pools_of(matrix) if method.scheme == "copies" and not options.own_copies else None
    if method.scheme == "copies":
        draws = options.permutations or (PERMUTATIONS if pools is None else _usual_copies(matrix, pools))
        if (cells := _cells(matrix, draws)) > MAX_CELLS:
            raise InputError(
                f"xForest would need {draws:,} copies of {n_features:,} features, {cells:,} cells with their shadows. "
                f"The limit is {MAX_CELLS:,}. {_remedy(name, subject, 'Ask for fewer permutations')}"
            )
    blocks = draws + 1 if method.scheme == "copies" else 1
    criterion = given.pop("criterion", None) or usual_criterion(method.measure, matrix, y)
    usual = {"trees": REFIT_TREES, "undersample": undersample and len(subject.classes) > 0}
    settings = ranger_settings(criterion, y, n_features * blocks, **usual | given)
    settings = replace(settings, mtry=settings.mtry_for(n_features * blocks))
    split_rule_for(matrix, y, replace(settings, mtry=1))  # refuses a criterion that does not suit the outcome
    if method.scheme in ("copies", "mirror") and "trees" not in given:
        wanted = max(
            USUAL_TREES, ROOT_DRAWS * 2 * n_features * blocks / settings.mtry_for(n_features * blocks)
        )
        affordable = USUAL_SECONDS / _tree_seconds(subject, settings, blocks)
        settings = replace(
            settings, trees=int(np.clip(round(min(wanted, affordable), -2), FEWEST_TREES, MAX_TREES))
        )
    stop_early, enough = options.stop_early and method.scheme == "feature", enough_to_stop(draws)
    each = min(draws, round(enough * (1.5 + math.log(draws / enough)))) if stop_early else draws
    forests = 1 + {"outcome": draws, "feature": each * n_features}.get(method.scheme, 0)
    largest_pool = 1 if pools is None else int(np.bincount(pools).max())
    smallest_p = 1 / (1 + (n_features if method.scheme == "mirror" else draws * largest_pool))
    return Plan(
        method=name,
        settings=settings,
        permutations=0 if method.scheme == "mirror" else draws,
        stop_early=stop_early,
        forests=forests,
        seconds=forests * _forest_seconds(subject, settings, method.measure, blocks),
        smallest_p=smallest_p if method.p_value == "counted" else 0.0,
        n_tested=n_features,
        cautions=_cautions(name, subject, criterion),
        pools=pools,
    )


def _cautions(name: str, subject: Sample, criterion: str) -> list[str]:
    cautions = [METHODS[name].caution, WELL_STUDIED * (subject.counts is not None)]
    if criterion == "maxstat" and (n_rare := too_rare(subject.matrix).sum()):
        cautions.append(
            f"maxstat cannot split on the {n_rare:,} feature(s) that vary in under a tenth of the rows."
        )
    return list(filter(None, cautions))


def _remedy(method: str, subject: Sample, otherwise: str) -> str:
    default = default_for(subject)
    if default == method:
        return f"{otherwise}."
    return f"{METHODS[default].label} (--method {default}) suits these data."


def _cells(matrix: Matrix, n_copies: int) -> int:
    return 2 * matrix.n_rows * matrix.n_features * (n_copies + 1)


def _needed_copies(pools: np.ndarray) -> int:
    """The copies with which a typical feature can pass the FDR level alone."""
    return math.ceil(len(pools) / LEVEL / np.median(np.bincount(pools)[pools]))


def _usual_copies(matrix: Matrix, pools: np.ndarray) -> int:
    """The paper's 100, or more if they are needed and there is room, or fewer if they are not and there is none."""
    room = min(USUAL_COPIES, USUAL_CELLS // (2 * matrix.n_rows)) // matrix.n_features
    fewer, more = sorted([PERMUTATIONS, _needed_copies(pools)])
    return min(max(room, fewer), more)


def _tree_seconds(subject: Sample, settings: ForestSettings, blocks: int) -> float:
    matrix, in_bag = subject.matrix, subject.matrix.n_rows
    if settings.undersample:
        in_bag = len(subject.classes) * int(np.bincount(subject.y).min())
    numeric = len(matrix.numeric) / matrix.n_features
    uncached = min(3, 1 + blocks * matrix.values.size / CACHED_CELLS)
    pace = np.dot(PACE[settings.criterion], (1 - numeric, numeric * uncached))
    search = pace * in_bag * math.log2(in_bag) * settings.mtry_for(blocks * matrix.n_features)
    sampling = 5 * matrix.n_rows + 2 * blocks * len(matrix.row_terms) * in_bag / matrix.n_rows
    return float(search + sampling) * 1e-9


def _forest_seconds(subject: Sample, settings: ForestSettings, measure: str, blocks: int) -> float:
    copied = blocks * (len(subject.matrix.row_terms) + subject.matrix.values.size / 4) * (measure != "tdni")
    return 5e-4 + 40e-9 * copied + EFFORT[measure] * settings.trees * _tree_seconds(subject, settings, blocks)
