"""What was done in an analysis, in a form that can go into a paper, and in enough detail to repeat it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from goforest.analysis.reuse import settings_in_effect
from goforest.analysis.settling import SETTLED
from goforest.analysis.state import Analysis
from goforest.data import members
from goforest.enrichment import strata, themes
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.evaluation.protocol import TUNED_TREES, mtry_grid
from goforest.evaluation.result import Evaluation
from goforest.importance.agreement import TOP
from goforest.importance.compact_fv import PRIOR_WEIGHT_PER_TREE
from goforest.importance.registry import MEASURES
from goforest.phrases import count
from goforest.report import combinations
from goforest.report.data import describe_dataset, describe_sources
from goforest.report.performance import Performance
from goforest.report.predictions import prediction_methods
from goforest.report.wording import SETTING_NAMES, setting_text
from goforest.stats.calibration import Calibration
from goforest.stats.methods import METHODS
from goforest.stats.methods.adjusted import ADJUSTED
from goforest.stats.methods.base import Significance


def methods_paragraph(analysis: Analysis) -> str:
    """The data and the findings, then the forest, other measures, the evaluation, the tests and their calibration."""
    return " ".join(_statements(analysis))


def methods_of_groups(analysis: Analysis) -> list[str]:
    """A paragraph on what was done in every group, and one for each group with what is particular to it."""
    if len(analysis.groups) == 1:
        return [methods_paragraph(analysis)]
    statements = {name: _statements(group) for name, group in analysis.groups.items()}
    common = [text for text in statements[analysis.group] if all(text in own for own in statements.values())]
    opening = f"Each of {len(statements)} groups was analysed on its own, with no correction across groups."
    particular = {name: [text for text in own if text not in common] for name, own in statements.items()}
    return [
        " ".join([opening, *common]),
        *(f"Group {name}: {' '.join(own)}" for name, own in particular.items() if own),
    ]


def methods_in_brief(analysis: Analysis) -> str:
    """For GO data, a few sentences for a paper's main text. The full methods suit a supplement."""
    dataset = analysis.dataset
    releases = "; ".join(f"{source.name}, {source.release}" for source in dataset.sources if source.release)
    text = (
        f"Genes were analysed with GO Forest {analysis.versions.get('goforest', '')}"
        f"{f' ({releases})' if releases else ''}. Each term was tested for enrichment among genes with a similar "
        f"number of annotations, at a false discovery rate of {FDR_LEVEL:.0%}. Significant terms were reduced to "
        "themes by stepwise selection."
    )
    if analysis.model:
        text += (
            " Terms were ranked in a random forest by COMPACT+FV (Fabris et al. 2018) and by the Intervention in "
            "Prediction Measure (Epifanio 2017)."
        )
    return text


def _statements(analysis: Analysis) -> list[str]:
    dataset = analysis.dataset
    parts = [
        describe_sources(dataset),
        *dataset.methods,
        f"The dataset had {describe_dataset(dataset)}.",
        f"It was analysed with GO Forest {analysis.versions.get('goforest', '')}.",
    ]
    if analysis.findings:
        parts += [
            _adjusted_test(members.is_ranked(dataset)),
            _themes(members.is_ranked(dataset)),
            combinations.METHODS,
        ]
    if analysis.model:
        parts += [*_forest(analysis), prediction_methods(analysis), _measures(analysis)]
    if analysis.evaluation:
        parts.append(_evaluation(analysis, analysis.evaluation))
    tests = [
        test for name, test in analysis.tests.items() if not (name == ADJUSTED.name and analysis.findings)
    ]
    parts += [_test(analysis, test) for test in tests]
    if analysis.calibration:
        parts.append(_calibration(analysis, analysis.calibration))
    return list(filter(None, parts))


def _adjusted_test(is_ranked: bool) -> str:
    text = (
        "To allow for how well studied they are, genes were divided into strata by their number of annotations, from "
        f"the top down: each stratum spanned a factor of {strata.WIDTH:g}, or more if it needed that to hold "
        f"{strata.FEWEST_GENES} genes. Strata were divided again by the number of tested terms (a factor of "
        f"{strata.SECOND_WIDTH:g}; {strata.SECOND_FEWEST} genes). "
    )
    if is_ranked:
        text += (
            "The test used every gene and no threshold: its p-values do not depend on the classes, whose genes are "
            "those counted and named. Scores were replaced by van der Waerden's normal scores of their ranks within "
            "each stratum. "
            "Towards each end of the list, a term's sum of these was compared with the sums of genes drawn with "
            "replacement from the same strata, by the saddlepoint approximation. "
        )
        fdr = "within each end by the method of Benjamini and Hochberg (1995)"
    else:
        text += (
            "A term's count of a class's genes was compared, one-sided, with the sum of its hypergeometric counts in "
            "the strata, by the saddlepoint approximation (r*, corrected for continuity); p was 1 unless the count "
            "was above its expectation both with and without strata. "
        )
        fdr = "within each class by the method of Heyse (2011) for discrete tests, taking each term's count as binomial"
    return (
        f"{text}Where the strata lowered the bar, the larger of this p-value and the unstratified one was used. "
        f"P-values were adjusted {fdr}. Each term's false discovery rate (FDR) was kept at or above that of its "
        "class as a whole, which is the class's smallest FDR, adjusted across the classes other than the background "
        f"(Benjamini and Hochberg 1995). Terms with an FDR of at most {FDR_LEVEL:.0%} were significant."
    )


def _themes(is_ranked: bool) -> str:
    model = (
        "the residuals of a linear model of the normal scores on the leads so far"
        if is_ranked
        else "a logistic model of the class on the strata and the leads so far"
    )
    return (
        "Significant terms were grouped into themes, whose lead terms were chosen stepwise among those with at most "
        f"{themes.BROADEST_LEAD:.0%} of all genes (or up to {themes.NARROW} genes). Each candidate was tested again "
        f"against {model}, its p-value kept at or above its first. It could enter if the leads then held an FDR of "
        f"{FDR_LEVEL:.0%} among themselves, and at least {themes.OWN_SHARE:.0%} of its genes "
        f"of the class, and at least {themes.OWN_GENES} of them, were in no lead. Of these, the one with "
        f"the largest −ln p / size^{themes.SPECIFICITY:g} "
        f"entered, this being multiplied by {themes.PROCESS_BONUS:g} for a biological process. A lead was dropped if, "
        f"given the others, it failed that FDR with p above {themes.STAY_P:g}. A term with {themes.MOST:.0%} of the "
        "class's genes of each of several leads, and of their summed −ln p, took their place. Every other significant "
        "term joined the lead with the most similar genes of the class (by cosine similarity)."
    )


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


def _forest(analysis: Analysis) -> tuple[str, ...]:
    settings, nouns = analysis.settings, analysis.dataset.nouns
    grown = settings_in_effect(settings, analysis.dataset.X.shape[1]) | {"trees": analysis.n_trees}
    sampling = ", from which draws were deleted at random until all classes were as small as the smallest"
    return (
        f"A random forest (Breiman 2001) was grown ({_listed(grown)}).",
        f"It grew until its halves shared {SETTLED:.0%} of each class's top {TOP} {nouns.terms} in each ranking, or to "
        f"{count(settings.trees, 'tree')}."
        if settings.until_settled
        else "",
        f"Each tree was grown on a bootstrap sample of the {nouns.genes}{sampling if settings.undersample else ''}, "
        f"with splits chosen by {'Gini impurity' if settings.criterion == 'gini' else 'information gain'}.",
        f"For each {nouns.term} and class, "
        f"COMPACT+FV (Fabris et al. 2018) counted the out-of-bag {nouns.genes} covered by the root-to-leaf rules that "
        f"need the {nouns.term} and predict the class (coverage), and those of them that are in the class (hits). "
        f"{nouns.terms.capitalize()} were ranked by (hits + m × prior) / (coverage + m), where prior is the class's "
        f"share of {nouns.genes} and m = {PRIOR_WEIGHT_PER_TREE * analysis.n_trees:.4g}. Intervals for precision "
        f"(hits / coverage) come from a Bayesian bootstrap over {nouns.genes}. The Intervention in Prediction Measure "
        f"(Epifanio 2017) was averaged over each {nouns.gene}'s out-of-bag trees, then over the {nouns.genes} of each "
        "class.",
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
    rest = {name: value for name, value in asdict(result.settings).items() if name not in told}
    text = f"Performance: {Performance(analysis).method()} Those forests had {_listed(rest)}."
    if protocol.tune:
        mtries = mtry_grid(analysis.dataset.X.shape[1])
        text += (
            f" Tuning tried mtry {', '.join(map(str, mtries))} with {', '.join(map(str, TUNED_TREES))} trees."
        )
    if protocol.compare:
        text += " The same folds were also run with under-sampling switched the other way."
    return text


def _test(analysis: Analysis, test: Significance) -> str:
    nouns = analysis.dataset.nouns
    method = test.method.worded(nouns)
    text = (
        f"Significance ({'; '.join(filter(None, [method.label, method.reference]))}): {method.description} "
        f"Statistic: {', '.join([method.statistic.name, *method.describe_null(test)])}. "
    )
    if test.settings:
        text += f"Each forest: {_listed(asdict(test.settings))}. "
    if test.ends:
        sizes = " and ".join(f"{size:,} ({end})" for end, size in test.ends.items())
        text += f"The {nouns.genes} at the two ends of the outcome were taken as classes: {sizes}. "
    return f"{text}P-values were adjusted by Benjamini-Hochberg, and judged at an FDR of {FDR_LEVEL:.0%}."


def _calibration(analysis: Analysis, calibration: Calibration) -> str:
    scenarios = [
        f"{name.lower()} ({', '.join(f'{size:g}' for size in effects)})" if effects else name.lower()
        for name, _, effects in calibration.scenarios
    ]
    tests = [_calibrated_test(analysis, calibration, name) for name in calibration.tests]
    return (
        f"Calibration: {count(calibration.replicates, 'outcome')} of each scenario were simulated on the real "
        f"features, with seed {calibration.seed}: {'; '.join(scenarios)}. They were tested by {'; '.join(tests)}."
    )


def _calibrated_test(analysis: Analysis, calibration: Calibration, name: str) -> str:
    method, options, undersample = METHODS[name], calibration.tests[name], analysis.settings.undersample
    forest = {"undersample": undersample and (method.takes_settings or analysis.dataset.task == "classes")}
    if method.takes_settings and calibration.settings:
        forest = {
            setting: value for setting, value in asdict(calibration.settings).items() if setting != "seed"
        }
    phrases = {
        "trees": _listed(forest | options.of_forest()),
        "permutations": f"{options.permutations or 0:,} permutations",
        "own_copies": "own copies only" if options.own_copies else "",
        "stop_early": "stopped early" if options.stop_early else "",
    }
    parts = [phrase for control, phrase in phrases.items() if phrase and control in method.controls]
    return f"{method.label} ({', '.join(parts)})" if parts else method.label
