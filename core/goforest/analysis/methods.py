"""What was done in an analysis, in a form that can go into a paper."""

from goforest.analysis.performance import Performance
from goforest.analysis.state import Analysis
from goforest.analysis.wording import describe_dataset, describe_forest, describe_sources
from goforest.explain.compact import PRIOR_WEIGHT_PER_TREE
from goforest.result import EVALUATION, TEST
from goforest.stats.methods import METHODS


def methods_paragraph(analysis: Analysis) -> str:
    """The data, then the forest, the evaluation and the tests, as far as there are any."""
    dataset = analysis.dataset
    parts = [
        f"The dataset had {describe_dataset(dataset)}. {describe_sources(dataset)} "
        f"It was analysed with GO Forest {analysis.versions.get('goforest', '')}, seed {analysis.settings.seed}."
    ]
    if analysis.model:
        parts.append(_forest(analysis))
    if EVALUATION in analysis.results:
        parts.append(f"Performance: {Performance(analysis).method()}")
    parts += [
        f"Significance ({test.meta['label']}; see Nembrini 2019): "
        + dataset.words(METHODS[test.meta["method"]].description)
        for name, test in analysis.results.items()
        if name.startswith(TEST)
    ]
    return " ".join(parts)


def _forest(analysis: Analysis) -> str:
    settings = analysis.settings
    sampling = ", from which draws were deleted at random until all classes were as small as the smallest"
    return analysis.dataset.words(
        f"A random forest (Breiman 2001) was grown ({describe_forest(analysis)}). "
        "Each tree was grown on a bootstrap sample of the genes"
        f"{sampling if settings.undersample else ''}, with splits chosen by "
        f"{'Gini impurity' if settings.criterion == 'gini' else 'information gain'}. For each term and class, "
        "COMPACT+FV (Fabris et al. 2018) counted the out-of-bag genes covered by the root-to-leaf rules that need "
        "the term and predict the class (coverage), and those of them that are in the class (hits). Terms were "
        "ranked by (hits + m × prior) / (coverage + m), where prior is the class's share of genes and "
        f"m = {PRIOR_WEIGHT_PER_TREE * analysis.n_trees:.4g}. Intervals for precision (hits / coverage) come from a "
        "Bayesian bootstrap over genes. The Intervention in Prediction Measure (Epifanio 2017) was averaged over "
        "each gene's out-of-bag trees, then over the genes of each class."
    )
