"""What was done in an analysis, in a form that can go into a paper, and in enough detail to repeat it."""

from collections.abc import Mapping
from typing import Any

from goforest.analysis.reuse import settings_in_effect
from goforest.analysis.state import Analysis
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.evaluation.protocol import TUNED_TREES, mtry_grid
from goforest.evaluation.result import Evaluation
from goforest.importance.compact_fv import PRIOR_WEIGHT_PER_TREE
from goforest.importance.registry import MEASURES
from goforest.phrases import count
from goforest.report.performance import Performance
from goforest.report.wording import SETTING_NAMES, describe_dataset, describe_sources, setting_text
from goforest.result import Result
from goforest.stats.methods import MEASURE_NAMES, METHODS


def methods_paragraph(analysis: Analysis) -> str:
    """The data, then the forest, other measures, the evaluation, the tests and their calibration, if there are any."""
    dataset = analysis.dataset
    parts = [
        describe_sources(dataset),
        *dataset.methods,
        f"The dataset had {describe_dataset(dataset)}.",
        f"It was analysed with GO Forest {analysis.versions.get('goforest', '')}.",
    ]
    if analysis.model:
        parts += [_forest(analysis), _measures(analysis)]
    if analysis.evaluation:
        parts.append(_evaluation(analysis, analysis.evaluation))
    parts += [_test(analysis, result) for result in analysis.tests.values()]
    if analysis.calibration:
        parts.append(_calibration(analysis, analysis.calibration))
    return " ".join(filter(None, parts))


def _listed(settings: Mapping[str, Any]) -> str:
    """Those of a forest's settings that are among these, in words."""
    parts = []
    for name, value in settings.items():
        if name == "trees":
            parts.append(count(value, "tree"))
        elif name == "undersample":
            parts.append("under-sampled" if value else "not under-sampled")
        elif name == "keep_drawing":
            parts += [] if value else ["no further draw where none of the mtry features has a gain"]
        elif name in SETTING_NAMES:
            parts.append(f"{SETTING_NAMES[name]} {setting_text(value)}")
    return ", ".join(parts)


def _forest(analysis: Analysis) -> str:
    settings, nouns = analysis.settings, analysis.dataset.nouns
    grown = settings_in_effect(settings, analysis.dataset.X.shape[1]) | {"trees": analysis.n_trees}
    sampling = ", from which draws were deleted at random until all classes were as small as the smallest"
    return (
        f"A random forest (Breiman 2001) was grown ({_listed(grown)}). Each tree was grown on a bootstrap sample of "
        f"the {nouns.genes}{sampling if settings.undersample else ''}, with splits chosen by "
        f"{'Gini impurity' if settings.criterion == 'gini' else 'information gain'}. For each {nouns.term} and class, "
        f"COMPACT+FV (Fabris et al. 2018) counted the out-of-bag {nouns.genes} covered by the root-to-leaf rules that "
        f"need the {nouns.term} and predict the class (coverage), and those of them that are in the class (hits). "
        f"{nouns.terms.capitalize()} were ranked by (hits + m × prior) / (coverage + m), where prior is the class's "
        f"share of {nouns.genes} and m = {PRIOR_WEIGHT_PER_TREE * analysis.n_trees:.4g}. Intervals for precision "
        f"(hits / coverage) come from a Bayesian bootstrap over {nouns.genes}. The Intervention in Prediction Measure "
        f"(Epifanio 2017) was averaged over each {nouns.gene}'s out-of-bag trees, then over the {nouns.genes} of each "
        "class."
    )


def _measures(analysis: Analysis) -> str:
    computed = [
        f"{measure.label} ({measure.methods})"
        for key, measure in MEASURES.items()
        if key in analysis.measures
    ]
    return f"Other measures: {'; '.join(computed)}." if computed else ""


def _evaluation(analysis: Analysis, result: Evaluation) -> str:
    protocol = result.protocol
    told = ("trees", "mtry", "undersample", "seed")
    rest = {name: value for name, value in result.meta["settings"].items() if name not in told}
    text = f"Performance: {Performance(analysis).method()} Those forests had {_listed(rest)}."
    if protocol.tune:
        mtries = mtry_grid(analysis.dataset.X.shape[1])
        text += (
            f" Tuning tried mtry {', '.join(map(str, mtries))} with {', '.join(map(str, TUNED_TREES))} trees."
        )
    if protocol.compare:
        text += " The same folds were also run with under-sampling switched the other way."
    return text


def _test(analysis: Analysis, result: Result) -> str:
    meta, method = result.meta, METHODS[result.meta["method"]]
    draws = []
    if method.scheme == "copies":
        pooling = (
            "pooled among like features" if meta["pooled"] else "each feature against its own copies only"
        )
        draws = [f"{meta['permutations']:,} shuffled copies of each feature", pooling]
    elif meta["permutations"]:
        draws = [f"{meta['permutations']:,} shuffles"]
    if method.scheme == "feature" and meta["forests"] <= meta["permutations"] * analysis.dataset.X.shape[1]:
        draws.append("stopped early for a feature whose p-value was sure to pass 0.1")
    text = (
        f"Significance ({meta['label']}; see Nembrini 2019): {analysis.dataset.words(method.description)} "
        f"Statistic: {', '.join([MEASURE_NAMES[method.measure], *draws])}. "
        f"Each forest: {_listed(meta['settings'])}. "
    )
    if "ends" in meta:
        sizes = " and ".join(f"{size:,} ({end})" for end, size in meta["ends"].items())
        text += f"The {analysis.dataset.nouns.genes} at the two ends of the outcome were taken as classes: {sizes}. "
    return f"{text}P-values were adjusted by Benjamini-Hochberg, and judged at an FDR of {FDR_LEVEL:.0%}."


def _calibration(analysis: Analysis, result: Result) -> str:
    meta = result.meta
    scenarios = [
        f"{one['name'].lower()} ({', '.join(f'{size:g}' for size in one['effects'])})"
        if one["effects"]
        else one["name"].lower()
        for one in meta["scenarios"]
    ]
    tests = [_calibrated_test(analysis, name, options, meta) for name, options in meta["tests"].items()]
    return (
        f"Calibration: {count(meta['replicates'], 'outcome')} of each scenario were simulated on the real features, "
        f"with seed {meta['seed']}: {'; '.join(scenarios)}. They were tested by {'; '.join(tests)}."
    )


def _calibrated_test(
    analysis: Analysis, name: str, options: Mapping[str, Any], meta: Mapping[str, Any]
) -> str:
    method = METHODS[name]
    forest = {"undersample": analysis.settings.undersample and analysis.dataset.task == "classes"}
    if method.scheme == "decoys":  # the one test that takes all of a forest's settings
        settings = meta.get("settings", {"undersample": analysis.settings.undersample})
        forest = {setting: value for setting, value in settings.items() if setting != "seed"}
    parts = [_listed(forest | {option: value for option, value in options.items() if value is not None})]
    if method.scheme != "mirror":
        parts.append(f"{options['permutations']:,} permutations")
    if method.scheme == "copies" and options["own_copies"]:
        parts.append("own copies only")
    if method.scheme == "feature" and options["stop_early"]:
        parts.append("stopped early")
    return f"{method.label} ({', '.join(parts)})"
