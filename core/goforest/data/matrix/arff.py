"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from goforest.data.matrix.columns import TypedColumns
from goforest.errors import InputError
from goforest.io.cells import MAX_COLUMNS, MAX_ROWS
from goforest.io.files import InputFile
from goforest.io.notes import Note
from goforest.io.numbers import plain_numbers
from goforest.io.text import made_unique

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_WEIGHT = r"\s*,\s*\{\s*[\d.eE+-]+\s*\}$"
_BATCH = 8_000_000  # characters


def read_arff(file: InputFile) -> TypedColumns:
    return _Reader(file).read()


def _unquote(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text


class _Reader:
    def __init__(self, file: InputFile) -> None:
        self.name, self.lines = file.name, enumerate(file.lines(), 1)
        self.columns: list[str] = []
        self.levels: dict[int, dict[str, int]] = {}
        self.strings: set[int] = set()
        self.quoted: list[str] = []
        self.weighted = False

    def fault(self, line: int, why: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {why}.")

    def read(self) -> TypedColumns:
        self.read_header()
        parts = [self.read_rows(numbers, lines) for numbers, lines in self.batches()]
        if not parts:
            raise InputError(f"{self.name} has no rows of data.")
        levels = {column: list(known) or [""] for column, known in self.levels.items()}
        notes = []
        if self.weighted:
            notes.append(Note("The rows' weights are ignored: every row counts once.", warning=True))
        return TypedColumns(
            self.name, made_unique(self.columns), sparse.vstack(parts).tocsc(), levels, notes, declared=True
        )

    def read_header(self) -> None:
        for number, line in self.lines:
            line = line.strip()
            if line.lower().startswith("@data") and self.columns:
                return
            if not line or line.lower().startswith(("%", "@relation")):
                continue
            if not (attribute := _ATTRIBUTE.fullmatch(line)):
                raise self.fault(number, f'expected @attribute or @data, but found "{line:.40}"')
            column, kind = len(self.columns), attribute[2].lower()
            self.columns.append(_unquote(attribute[1]))
            if kind.startswith("{"):
                declared = re.findall(rf"{_QUOTED}|[^,\s]+", attribute[2][1:].rpartition("}")[0])
                self.levels[column] = {
                    name: i for i, name in enumerate(dict.fromkeys(map(_unquote, declared)))
                }
            elif kind.startswith(("string", "date")):
                self.levels[column] = {"": 0}
                self.strings.add(column)
            elif not kind.startswith(("numeric", "real", "integer")):
                raise self.fault(number, f"attributes of type {kind:.20} are not supported")
            if column >= MAX_COLUMNS:
                raise self.fault(number, f"the limit is {MAX_COLUMNS:,} attributes")
        raise InputError(f"{self.name} has no @data line after its attributes. Is it cut off?")

    def batches(self) -> Iterator[tuple[list[int], list[str]]]:
        """Data lines, with comments removed and each quoted value swapped for a marker without separators."""

        def hide(match: re.Match[str]) -> str:
            if match[0].startswith("%"):
                return ""
            self.quoted.append(_unquote(match[0]))
            return f"\x01{len(self.quoted) - 1}"

        numbers, lines, size = [], [], 0
        for number, line in self.lines:
            if "'" in line or '"' in line or "%" in line:
                line = re.sub(rf"{_QUOTED}|%.*", hide, line)
            if line := line.strip():
                if line.endswith("}") and line.rfind("{") > 0:
                    line, self.weighted = re.sub(_WEIGHT, "", line), True
                if line.startswith("{") != line.endswith("}"):
                    raise self.fault(number, "a brace is not closed. Is the file cut off")
                numbers.append(number)
                lines.append(line if line.startswith("{") or "," in line else line.replace("\t", ","))
                size += len(line)
            if number > MAX_ROWS:
                raise self.fault(number, f"the limit is {MAX_ROWS:,} lines")
            if size > _BATCH:
                yield numbers, lines
                numbers, lines, size = [], [], 0
        if lines:
            yield numbers, lines

    def read_rows(self, numbers: list[int], lines: list[str]) -> sparse.csr_array:
        width, is_sparse = len(self.columns), np.array([line.startswith("{") for line in lines])
        lists = pc.split_pattern(pc.utf8_trim(pa.array(lines, pa.large_string()), "{} \t"), ",")
        offsets, rows = np.asarray(lists.offsets), np.asarray(pc.list_parent_indices(lists))
        if (wrong := ~is_sparse & (np.diff(offsets) != width)).any():
            row = int(wrong.argmax())
            raise self.fault(numbers[row], f"it has {np.diff(offsets)[row]} values for {width} attributes")

        # Few distinct items recur throughout, so each is parsed once: as a value, and as "index value".
        encoded = lists.flatten().dictionary_encode()
        items, codes = pc.utf8_trim_whitespace(encoded.dictionary), np.asarray(encoded.indices)
        columns, pool = np.arange(len(rows)) - offsets[rows], items
        if is_sparse.any():
            pairs = pc.extract_regex(items, r"^(?P<index>\d{1,9})\s+(?P<value>.+)$").flatten()
            in_sparse = is_sparse[rows]
            columns = np.where(
                in_sparse, np.asarray(pairs[0].cast(pa.int64()).fill_null(width))[codes], columns
            )
            real = ~(in_sparse & np.asarray(pc.equal(items, ""))[codes])
            rows, columns, codes = rows[real], columns[real], (codes + in_sparse * len(items))[real]
            pool = pa.concat_arrays([items, pairs[1].fill_null("")])
            if (wrong := columns >= width).any():
                raise self.fault(
                    numbers[rows[wrong.argmax()]], f"expected an index below {width} and a value"
                )

        values = self.decode(pool, codes, columns, np.array(numbers)[rows])
        matrix = sparse.csr_array((values, (rows, columns)), shape=(len(lines), width))
        if matrix.nnz != len(values):
            row = int(np.argmax(np.diff(matrix.indptr) != np.bincount(rows, minlength=len(lines))))
            raise self.fault(numbers[row], "an index is repeated")
        matrix.eliminate_zeros()
        return matrix

    def decode(self, pool: pa.Array, codes: np.ndarray, columns: np.ndarray, lines: np.ndarray) -> np.ndarray:
        """Numbers for numeric attributes, positions among the levels for the others, NaN for `?`."""
        is_flag, is_nominal = np.zeros((2, len(self.columns)), bool)
        is_nominal[list(self.levels)] = True
        is_flag[[column for column, known in self.levels.items() if list(known) == ["0", "1"]]] = True
        values = plain_numbers(pool)[codes]
        plain = np.where(
            is_nominal[columns], is_flag[columns] & ((values == 0) | (values == 1)), np.isfinite(values)
        )

        rest = np.flatnonzero(~plain)
        pairs = columns[rest].astype(np.int64) * len(pool) + codes[rest]
        _, first, inverse = np.unique(pairs, return_index=True, return_inverse=True)
        decoded = []
        for place, text in zip(rest[first].tolist(), pool.take(codes[rest[first]]).to_pylist(), strict=True):
            column = int(columns[place])
            text = re.sub(r"\x01(\d+)", lambda marker: self.quoted[int(marker[1])], text)
            known = self.levels.get(column, {})
            if text == "?":
                decoded.append(np.nan)
            elif column in self.strings or text in known:
                decoded.append(known.setdefault(text, len(known)))
            elif column not in self.levels and np.isfinite(number := plain_numbers(pa.array([text]))[0]):
                decoded.append(number)
            else:
                wanted = "a declared value" if column in self.levels else "a number"
                raise self.fault(lines[place], f'"{text:.40}" is not {wanted} of {self.columns[column]}')
        values[rest] = np.array(decoded)[inverse]
        return values
