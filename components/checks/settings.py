"""The forest's settings: a preset, with the details folded away."""

from dataclasses import replace

import streamlit as st

from goforest.forest.settings import DEFAULT_TREES, ForestSettings
from goforest.phrases import Nouns, count

SETTLED, PAPER, OWN = "Until it settles", "The paper's size", "Your own size"


def choose_settings(
    current: ForestSettings, n_features: int, about: str, nouns: Nouns, *, needs_test: bool
) -> tuple[ForestSettings, str, bool]:
    """The settings, their preset, and whether to test the terms afterwards. `about` keeps groups' choices apart.

    A preset sets the number of trees and nothing else. Raises InputError for a setting out of bounds.
    """
    most = current.trees if current.until_settled else DEFAULT_TREES
    presets = {
        SETTLED: (
            most,
            f"Stops once the forest's halves agree on the top {nouns.terms}, or at {most:,} trees.",
        ),
        "Quick look": (1000, "1,000 trees. The top of the ranking will shift a little from run to run."),
        "Reliable": (
            DEFAULT_TREES,
            f"{DEFAULT_TREES:,} trees. The top {nouns.terms} come out nearly the same every time.",
        ),
        PAPER: (
            300,
            "300 trees, ranked by raw precision, as in Fabris et al. 2018. Expect noise at the top.",
        ),
    }
    fixed = {trees: name for name, (trees, _) in presets.items() if name != SETTLED}
    own = SETTLED if current.until_settled else fixed.get(current.trees, OWN)
    if own == OWN:
        presets[OWN] = (current.trees, f"{count(current.trees, 'tree')}, or as set under Details.")
    captions = [text for _, text in presets.values()]
    preset = st.radio(
        "How thorough?",
        list(presets),
        list(presets).index(own),
        captions=captions,
        key=f"preset-{about}-{own}",
    )
    usual = current.mtry_for(n_features)
    with st.expander("Details", icon=":material/tune:", key="details"):
        left, right = st.columns(2)
        trees = left.number_input(
            "Trees",
            value=presets[preset][0],
            step=500,
            key=f"trees-{about}-{preset}-{current.trees}",
            help="More trees give a steadier ranking, and never a worse one.",
        )
        mtry = right.number_input(
            f"{nouns.terms.capitalize()} tried at each step",
            value=usual,
            key=f"mtry-{about}",
            help=f"Known as mtry. A tree picks its next question from this many {nouns.terms}, drawn at random. The "
            f"default is half the square root of the number of {nouns.terms}, and a little more if they are under "
            "100.",
        )
        # Only a field whose default is empty can be emptied again.
        st.session_state.setdefault(f"depth-{about}", current.max_depth)
        depth = left.number_input(
            "Greatest depth",
            value=None,
            step=1,
            placeholder="no limit",
            key=f"depth-{about}",
            help="The most questions that a rule may have.",
        )
        leaf = right.number_input(
            "Smallest leaf",
            value=current.min_leaf,
            key=f"leaf-{about}",
            help=f"The fewest {nouns.genes} of a tree's sample that a rule may rest on.",
        )
        criteria = ["entropy", "gini"]
        criterion = left.selectbox(
            "Split by",
            criteria,
            criteria.index(current.criterion),
            key=f"criterion-{about}",
            help="How a tree judges a question: entropy and gini both measure how mixed the classes still are after "
            "it. The choice rarely matters.",
        )
        seed = right.number_input(
            "Seed",
            value=current.seed,
            key=f"seed-{about}",
            help="The same seed gives the same forest. Try another to see what is luck.",
        )
        undersample = st.toggle(
            "Even out the classes",
            current.undersample,
            key=f"undersample-{about}",
            help=f"Under-sampling: each tree learns from equally many {nouns.genes} of every class. Without it, small "
            "classes are rarely predicted, and training is much slower.",
        )
        test = needs_test and st.toggle(
            f"Then test the {nouns.terms} against chance",
            True,
            key="then-test",
            persist_state="session",
            help="It runs in the background, in forests of its own, while you explore.",
        )
    settings = replace(
        current,
        trees=trees,
        until_settled=preset == SETTLED and trees == most,  # a number that the user types is grown in full
        mtry=current.mtry if mtry == usual else mtry,
        undersample=undersample,
        criterion=criterion,
        max_depth=depth,
        min_leaf=leaf,
        seed=seed,
    )
    settings.mtry_for(n_features)
    return settings, preset, test
