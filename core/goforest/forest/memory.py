"""The memory that work on one forest may take, from growing it to opening it again."""

from joblib import effective_n_jobs

from goforest.errors import InputError
from goforest.forest.threads import BATCH
from goforest.forest.trees import Trees

MAX_BYTES = 4 * 2**30
PROGRAM_BYTES = 2**29  # Python, its libraries and an ordinary dataset
THREADS_BYTES = 2**29  # the buffers of all threads together, beside the calling thread's
ADVISED_SHARE = 0.95  # of the trees that seem to fit, since the sample's may be smaller than the rest


def threads_that_fit(n_jobs: int | None, bytes_each: float) -> int:
    """As many of the threads asked for as have room for their buffers."""
    return max(1, min(effective_n_jobs(n_jobs), int(THREADS_BYTES // bytes_each)))


def growing_bytes(sample: Trees) -> float:
    """What a thread holds of trees like these: a batch in the making, two that wait, and one being joined."""
    return 4 * BATCH * sample.nbytes / sample.n_trees


def check_size(sample: Trees, n_trees: int, beside: int = 0) -> None:
    """Refuse a forest of `n_trees` trees like these if, with `beside` more bytes, it would be past the limit."""
    per_tree = sample.nbytes / sample.n_trees
    fixed = PROGRAM_BYTES + THREADS_BYTES + growing_bytes(sample) + beside
    if (needed := fixed + per_tree * n_trees) > MAX_BYTES:
        most = int(ADVISED_SHARE * (MAX_BYTES - fixed) / per_tree)
        advice = f"Ask for at most {most:,} trees, or for larger leaves."
        if most < 1:
            advice = "Merge classes, leave out features, or ask for larger leaves."
        raise InputError(
            f"{n_trees:,} trees on these data would take {needed / 2**30:.1f} GB of memory, past the limit of "
            f"{MAX_BYTES / 2**30:.3g} GB. {advice}"
        )
