"""Many L2-penalised logistic regressions on one sparse matrix, solved together.

Reading the matrix is most of the cost, and one pass serves all the regressions. scikit-learn would read it once for
each, and takes longer to import than this takes to run.
"""

from collections import deque

import numpy as np
from scipy import sparse
from scipy.special import expit

MEMORY = 6  # the past steps from which L-BFGS estimates the curvature
MAX_STEPS = 200
TOLERANCE = 0.02  # the share of the first gradient's length at which a regression is solved


def fit_logistic(
    X: sparse.csr_array, positive: np.ndarray, weights: np.ndarray, tolerance: float = TOLERANCE
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients (regressions, features) and intercepts that minimise weighted log loss + |coefficients|² / 2.

    `positive` and `weights` are (regressions, rows). A row of weight 0 has no part in that regression.
    This is scikit-learn's LogisticRegression with C = 1 and `sample_weight`.
    """
    weights, truth = weights.astype(np.float32), positive.astype(np.float32)
    total = weights.sum(axis=1, keepdims=True)
    share = (_dot(weights, truth) / total).clip(1e-6, 1 - 1e-6)
    # Centred features are independent of the intercept, which saves most of the steps.
    centre = np.ascontiguousarray(weights @ X) / total
    # A free intercept would be far stiffer than any coefficient, so it is the coefficient of a small constant.
    constant = np.sqrt(8 / (total * share * (1 - share)))

    def scores_of(point: np.ndarray) -> np.ndarray:
        slopes = point[:, :-1]
        return np.ascontiguousarray((X @ slopes.T).T) + (constant * point[:, -1:] - _dot(centre, slopes))

    def gradient_at(point: np.ndarray, scores: np.ndarray) -> np.ndarray:
        errors = weights * (expit(scores) - truth)
        excess = errors.sum(axis=1, keepdims=True)
        return np.hstack([point[:, :-1] - excess * centre + errors @ X, constant * excess])

    point = np.hstack([np.zeros_like(centre), np.log(share / (1 - share)) / constant])
    scores = scores_of(point)
    gradient = gradient_at(point, scores)
    enough = np.maximum(tolerance**2 * _dot(gradient, gradient), 1e-8)
    history: deque[tuple[np.ndarray, np.ndarray, np.ndarray]] = deque(maxlen=MEMORY)
    for _ in range(MAX_STEPS):
        # A solved regression stands still, so that its answer does not depend on the others.
        unsolved = _dot(gradient, gradient) > enough
        if not unsolved.any():
            break
        direction = _direction(gradient, history)
        change = scores_of(direction)
        length = unsolved * _step_length(point[:, :-1], direction[:, :-1], scores, change, truth, weights)
        step, before = length * direction, gradient
        point, scores = point + step, scores + length * change
        gradient = gradient_at(point, scores)
        turn = gradient - before
        history.append((step, turn, _ratio(np.ones_like(length), _dot(step, turn))))
    slopes = point[:, :-1]
    return slopes, (constant * point[:, -1:] - _dot(centre, slopes)).ravel()


def _direction(gradient: np.ndarray, history: deque[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> np.ndarray:
    """The two loops of L-BFGS (Nocedal 1980)."""
    direction, parts = -gradient, []
    for step, turn, inverse in reversed(history):
        parts.append(inverse * _dot(step, direction))
        direction -= parts[-1] * turn
    if history:
        step, turn, _ = history[-1]
        direction *= _ratio(_dot(step, turn), _dot(turn, turn))
    for step, turn, inverse in history:
        direction += (parts.pop() - inverse * _dot(turn, direction)) * step
    return direction


def _step_length(
    slopes: np.ndarray,
    direction: np.ndarray,
    scores: np.ndarray,
    change: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """How far to go along a line, by Newton's method. It needs only the scores' `change`, and not the matrix."""
    along, square = _dot(slopes, direction), _dot(direction, direction)
    weighted, length = weights * change, np.zeros_like(along)
    reach = _ratio(np.full_like(along, 4), np.abs(change).max(axis=1, keepdims=True))
    for _ in range(2):
        chance = expit(scores + length * change)
        slope = along + length * square + _dot(weighted, chance - truth)
        curvature = square + _dot(weighted * change, chance * (1 - chance))
        # The curvature holds only nearby, so no score may move by more than 4 at once.
        length = length - np.clip(_ratio(slope, curvature), -reach, reach)
    return length


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)[:, None]


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """0 where `below` is not positive, as for a regression that stands still."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 1e-30)
