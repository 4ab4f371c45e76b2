"""Which class is the background, and the order in which classes are shown."""

import re

import numpy as np

_BACKGROUND = re.compile(
    r"(other )?background|unchanged|no change|not? ?(sig(nificant)?|de)|ns|middle|rest", re.I
)
MANY_GENES = 3000  # more than any list of hits
_RAISED = ("up", "high", "enriched", "early")


def background_of(y: np.ndarray) -> str | None:
    """The class that is only there to compare with: the largest, if it is named so or dwarfs the others."""
    classes, sizes = np.unique(y, return_counts=True)
    named = [label for label in classes[np.argsort(-sizes)].tolist() if _BACKGROUND.fullmatch(str(label))]
    if named:
        return named[0]
    return classes[sizes.argmax()].item() if sizes.max() > max(MANY_GENES, 2 / 3 * len(y)) else None


def shown_order(y: np.ndarray) -> list[str]:
    """The classes by size, but with `up` first, and the largest and the background last."""
    classes, sizes = np.unique(y, return_counts=True)
    background = background_of(y)
    by_size = np.roll(classes[np.argsort(-sizes, kind="stable")], -1).tolist()
    return sorted(by_size, key=lambda label: (label == background, label not in _RAISED))
