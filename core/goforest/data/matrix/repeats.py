"""The rows of a matrix that repeat another. Left in, one copy would train the trees that the other tests."""

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.data.counts import is_go_data
from goforest.data.matrix.columns import MAX_LEVELS, TypedColumns
from goforest.io.notes import Note
from goforest.phrases import count, some

_GO_COLUMN = r"GO[:._]\d{7}"
_TELLING = 10  # so many measurements mostly tell all rows apart, which spares comparing thousands
_FEWEST_DISTINCT = 10  # rows; with fewer, a table is coarse whatever its columns hold
_NEAR_MISS_SHARE = 0.8  # by chance, near misses are at least as common as twins; this allows for noise
_FEWEST_MULTIPLES = 20  # distinct rows; so many counts are all even by chance once in a million


def count_once(
    rows: pd.DataFrame,
    typed: TypedColumns,
    columns: list[int],
    y: np.ndarray,
    identities: dict[str, pd.Series],
) -> list[Note]:
    """Mark the repeats among the report's `rows`, and say so. `columns` are the features."""
    notes: list[Note] = []
    for column, names in identities.items():
        _count_names_once(rows, names, column, y.dtype.kind == "U", notes)
    if columns:
        _count_copies_once(rows, typed, columns, y, bool(identities), notes)
    return notes


def _count_names_once(
    rows: pd.DataFrame, names: pd.Series, column: str, has_classes: bool, notes: list[Note]
) -> None:
    """Of the report's `rows` with one name, keep the first, or none if they disagree on the class."""
    names = names[(rows["status"] == "used") & (names != "")]
    names = names[names.duplicated(keep=False)]
    if names.empty:
        return
    later = names.index[names.duplicated()]
    rows.loc[later, "status"] = "duplicate"
    rows.loc[later, "detail"] = f"the same {column} as " + _first(rows["gene"], names)[later]
    fate = "Only the first row of each is used"
    torn = names.index[rows["class"][names.index].groupby(names).transform("nunique") > 1]
    if has_classes and len(torn):
        rows.loc[torn, ["status", "detail"]] = "conflicting", f"its {column} is given several classes"
        fate += f", and none of the {names[torn].nunique():,} with several classes"
    text = (
        f"Several rows share a name in {column} ({some(names.unique())}). {fate}, since they would make "
        f"performance look better than it is. If the rows are independent, leave out that column."
    )
    notes.append(Note(text, warning=True))


def _count_copies_once(
    rows: pd.DataFrame, typed: TypedColumns, columns: list[int], y: np.ndarray, named: bool, notes: list[Note]
) -> None:
    """Of the report's `rows` that agree in every feature and the outcome, keep the first, unless different
    genes or samples can be expected to agree so. `named`: whether the file gives each row its own name."""
    used = rows.index[rows["status"] == "used"].to_numpy()
    if not pd.DataFrame(typed.values[:, columns[:_TELLING]][used].toarray()).duplicated().any():
        return
    features = typed.values[:, columns][used]
    values = sparse.hstack([features, sparse.csc_array(_as_numbers(y[used]))], format="csc")
    values.data[np.isnan(values.data)] = np.inf  # so that missing cells equal each other
    weights = np.random.default_rng(0).integers(2**63, size=values.shape[1], dtype=np.uint64) * 2 + 1
    hashed = sparse.csc_array((_hash(values.data), values.indices, values.indptr), shape=values.shape)
    keys = pd.Series(hashed @ weights, used)
    is_later, has_twin = keys.duplicated().to_numpy(), keys.duplicated(keep=False).to_numpy()
    distinct = np.flatnonzero(~is_later)
    if not is_later.any() or len(distinct) < _FEWEST_DISTINCT:
        return

    # Related genes often have the same annotations, however many these are. Names, and GO IDs for columns,
    # each speak for that. Against only one of them, it takes a class that is mostly twins to show copying.
    terms = pd.Series([typed.columns[column] for column in columns], dtype="str")
    has_go_ids = terms.str.fullmatch(_GO_COLUMN).mean() > 0.5
    if (has_go_ids or named) and ((features.data == 1).all() or is_go_data(features.tocsr(), terms)):
        twins = pd.Series(has_twin[distinct]).groupby(rows["class"].to_numpy()[used[distinct]])
        if (has_go_ids and named) or not ((twins.mean() > 0.5) & (twins.size() >= _FEWEST_DISTINCT)).any():
            return
    near_misses = _near_misses(values[distinct], keys.to_numpy()[distinct], weights)
    if near_misses >= _NEAR_MISS_SHARE * has_twin[distinct].sum():
        is_later = _stacked_copies(keys, rows["class"][used])
    if not len(later := used[is_later]):
        return
    rows.loc[later, "status"] = "duplicate"
    rows.loc[later, "detail"] = "a copy of " + _first(rows["gene"], keys)[later]
    text = (
        f"Left out {count(len(later), 'copy', 'copies')} of an earlier row, the same in every feature and the "
        f"outcome: {some(rows['gene'][later])}. Copies would make performance look better than it is."
    )
    notes.append(Note(text, warning=True))


def _stacked_copies(keys: pd.Series, classes: pd.Series) -> np.ndarray:
    """Even among coarse rows, a class was copied whole if each of its rows occurs a multiple of k times."""
    equals = keys.groupby(keys)
    sizes = equals.transform("size")
    has_many = keys.groupby(classes).transform("nunique") >= _FEWEST_MULTIPLES
    copies = sizes.groupby(classes).transform(lambda counts: np.gcd.reduce(counts.to_numpy()))
    return (has_many & (equals.cumcount() >= sizes // copies)).to_numpy()


def _near_misses(values: sparse.csc_array, keys: np.ndarray, weights: np.ndarray) -> int:
    """How many of these distinct rows become equal to another if a cell of either or both is a step lower.

    Where features are so few and coarse that rows agree by chance, more still miss each other narrowly.
    Copying makes no such near misses.
    """
    owners, variants = [np.arange(len(keys))], [keys]
    for column, weight in enumerate(weights):
        entries = slice(*values.indptr[column : column + 2])
        cells = np.zeros(len(keys))
        cells[values.indices[entries]] = values.data[entries]
        levels, ranks = np.unique(cells, return_inverse=True)
        gaps = np.diff(levels)
        is_step = (gaps < 1.5 * gaps.min(initial=np.inf)) | (len(levels) <= MAX_LEVELS)
        movable = np.flatnonzero(np.append(False, is_step)[ranks])
        owners.append(movable)
        variants.append(keys[movable] + (_hash(levels[ranks[movable] - 1]) - _hash(cells[movable])) * weight)
    collides = pd.Series(np.concatenate(variants)).duplicated(keep=False).to_numpy()
    return len(np.unique(np.concatenate(owners)[collides]))


def _hash(numbers: np.ndarray) -> np.ndarray:
    """A row's key is a weighted sum of these. Zero's is zero, so that sparse rows need not list it."""
    return np.where(numbers == 0, np.uint64(0), pd.util.hash_array(numbers))


def _as_numbers(y: np.ndarray) -> np.ndarray:
    if y.dtype.names:
        return np.column_stack([y["time"], y["event"]])
    return (y if y.dtype.kind == "f" else pd.factorize(y)[0].astype(float))[:, None]


def _first(genes: pd.Series, groups: pd.Series) -> pd.Series:
    return genes[groups.index].groupby(groups).transform("first")
