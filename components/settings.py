"""The forest's settings: a preset, with the details folded away."""

import streamlit as st

from components.words import say
from goforest.forest.settings import DEFAULT_TREES, MAX_SEED, MAX_TREES, ForestSettings

PAPER, OWN = "The paper's settings", "Your own settings"
PRESETS = {
    "Quick look": (1000, "1,000 trees. The top of the ranking will shift a little from run to run."),
    "Reliable": (
        DEFAULT_TREES,
        f"{DEFAULT_TREES:,} trees. The top terms come out nearly the same every time.",
    ),
    PAPER: (300, "300 trees, ranked by raw precision, as in Fabris et al. 2018. Expect noise at the top."),
}


def choose_settings(current: ForestSettings, n_features: int, about: str) -> tuple[ForestSettings, str, bool]:
    """The settings, their preset, and whether to test the terms afterwards. `about` keeps analyses' choices apart."""
    presets = dict(PRESETS)
    own = next(
        (name for name in presets if ForestSettings(presets[name][0], seed=current.seed) == current), OWN
    )
    if own == OWN:
        presets[OWN] = (current.trees, "As set under Details.")
    captions = [say(text) for _, text in presets.values()]
    preset = st.radio(
        "How thorough?",
        list(presets),
        list(presets).index(own),
        captions=captions,
        key=f"preset-{about}-{own}",
    )
    start, key = (
        current if preset == own else ForestSettings(PRESETS[preset][0]),
        f"{about}-{preset}-{current.trees}",
    )
    usual = start.mtry_for(n_features)
    with st.expander("Details", icon=":material/tune:"):
        left, right = st.columns(2)
        trees = left.number_input(
            "Trees",
            1,
            MAX_TREES,
            start.trees,
            500,
            key=f"trees-{key}",
            help="More trees give a steadier ranking, and never a worse one.",
        )
        mtry = right.number_input(
            say("Terms tried at each step"),
            1,
            n_features,
            usual,
            key=f"mtry-{key}",
            help=say(
                "Known as mtry. A tree picks its next question from this many terms, drawn at random. The "
                "default is half the square root of the number of terms, and a little more if they are under 100."
            ),
        )
        depth = left.number_input(
            "Greatest depth",
            1,
            10_000,
            start.max_depth,
            placeholder="no limit",
            key=f"depth-{key}",
            help="The most questions that a rule may have.",
        )
        leaf = right.number_input(
            "Smallest leaf",
            1,
            1_000_000,
            start.min_leaf,
            key=f"leaf-{key}",
            help=say("The fewest genes of a tree's sample that a rule may rest on."),
        )
        criteria = ["entropy", "gini"]
        criterion = left.selectbox(
            "Split by",
            criteria,
            criteria.index(start.criterion),
            key=f"criterion-{key}",
            help="How a tree judges a question. The choice rarely matters.",
        )
        seed = right.number_input(
            "Seed",
            0,
            MAX_SEED,
            start.seed,
            key=f"seed-{key}",
            help="The same seed gives the same forest. Try another to see what is luck.",
        )
        undersample = st.toggle(
            "Even out the classes",
            start.undersample,
            key=f"undersample-{key}",
            help=say(
                "Under-sampling: each tree learns from equally many genes of every class. Without it, "
                "small classes are rarely predicted, and training is much slower."
            ),
        )
        test = st.toggle(
            say("Then test the terms against chance"),
            True,
            key="then-test",
            persist_state="session",
            help="It runs in the background, in forests of its own, while you explore.",
        )
    settings = ForestSettings(
        trees=trees,
        mtry=start.mtry if mtry == usual else mtry,
        undersample=undersample,
        criterion=criterion,
        max_depth=depth,
        min_split=start.min_split,
        min_leaf=leaf,
        seed=seed,
    )
    return settings, preset, test
