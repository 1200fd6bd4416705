"""Reading trials from a table as spreadsheets save it."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from reprlib import repr as quoted
from typing import NamedTuple

import numpy as np

from stereolive.errors import SourceError
from stereolive.separability.trials import Trials

MAX_CHARACTERS = 20_000_000
MAX_LEVELS = 100
MAX_CONDITIONS = 1024
MAX_COUNT = 1_000_000
MAX_TITLE_ROWS = 50
SEPARATORS = ",;\t| "
FACTOR_NAMES = ("factor1", "factor2")
COUNT_NAMES = ("count", "counts", "spikes", "spikecount", "spikecounts", "nspikes")
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "#value!", "#ref!", "#div/0!", "#name?")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_FORMAT = "The table needs the header factor1,factor2,count and then one trial a row."

Column = dict[str, int]  # each different cell, and the line on which it first stands
Labels = list[tuple[str, int]]  # each level's name and first line


class _Header(NamedTuple):
    separator: str
    line: int  # 0 for a table of three columns that starts without a header
    cells: list[str]
    columns: list[int]  # of the two factors and the count


class _TableError(Exception):
    def __init__(self, problem: str, line: int | None = None) -> None:
        super().__init__(f", line {line}: {problem}" if line else f": {problem}")


def read_trials(path: Path | str) -> Trials:
    """Read one trial a row, under the header ``factor1,factor2,count``.

    Columns may come in any order and among others. In a table of three, the factors may have their own names.
    """
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror}. Give the path of a CSV file.") from error
    except UnicodeDecodeError as error:
        raise SourceError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    if len(text) > MAX_CHARACTERS:
        raise SourceError(f"{path} is over {MAX_CHARACTERS // 10**6} MB. Keep one neuron's trials in a file.")
    try:
        return _parse(text)
    except _TableError as error:
        raise SourceError(f"{path}{error}") from None


def _parse(text: str) -> Trials:
    separator, header_line, header, wanted = _find_header(text)
    columns: list[Column] = [{}, {}, {}]
    rows, above = [], 0
    for line, cells in _rows(text, separator):
        above += line < header_line and len(cells) == len(header) and _number(cells[wanted[2]]) is not None
        if above > 1:
            raise _TableError("there are trials above this header. Move it to the top.", header_line)
        if line <= header_line or cells == header:  # joined files repeat their header
            continue
        if not max(wanted) < len(cells) <= len(header):
            advice = "Fill in the value" if len(cells) < len(header) else "Quote any value with a separator"
            problem = f"found {len(cells)} of {len(header)} columns in {quoted(separator.join(cells))}"
            raise _TableError(f"{problem}. {advice}, or remove the row.", line)
        rows.append([cells[place] for place in wanted])
        for column, cell in zip(columns, rows[-1], strict=True):
            column.setdefault(cell, line)
    if not rows:
        raise _TableError(f"there are no trials under the header. {_FORMAT}")
    for column in columns:
        _check_thousands(column, separator)
    counts = {cell: _count(cell, line) for cell, line in columns[2].items()}
    names = header[wanted[0]], header[wanted[1]]
    (firsts, first), (seconds, second) = map(_levels, names, columns[:2], strict=True)
    values = np.array([(first[a], second[b], counts[count]) for a, b, count in rows])
    ignored = [name for place, name in enumerate(header) if name and place not in wanted]
    levels = [label for label, _ in firsts], [label for label, _ in seconds]
    trials = Trials(names, levels, values[:, :2], values[:, 2], ignored)
    _check_design(trials, (firsts, seconds))
    return trials


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, without trailing empty cells, each with the line on which it starts."""
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise _TableError(
            f"this is not a row of a table ({error}). Look for an unclosed quote.", line
        ) from error


def _find_header(text: str) -> _Header:
    tops: dict[str, list[tuple[int, list[str]]]] = {separator: [] for separator in SEPARATORS}
    for separator, top in tops.items():
        with suppress(_TableError):  # the rows before the fault may still hold the header
            top.extend(islice(_rows(text, separator), MAX_TITLE_ROWS))
    # The documented names come first, so that a title such as "V1, unit 3, spikes" is not taken for a header.
    for documented in (True, False):
        for separator, top in tops.items():
            for (line, cells), (_, below) in zip(top, [*top[1:], (0, [])], strict=False):
                columns = _columns(cells, line, documented=documented)
                if columns and (documented or not any(cell.lower() in COUNT_NAMES for cell in below)):
                    return _Header(separator, line, cells, columns)
    for separator, top in tops.items():
        are_trials = [len(cells) == 3 and _number(cells[2]) is not None for _, cells in top]
        if top and are_trials[0] and 2 * sum(are_trials) > len(top):
            return _Header(separator, 0, [*FACTOR_NAMES, COUNT_NAMES[0]], [0, 1, 2])
    raise _TableError(f"found no header that names two factors and a count. {_FORMAT}")


def _columns(cells: list[str], line: int, *, documented: bool) -> list[int]:
    """Where the factors and the count stand, by the documented names or else as the only three."""
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    counts = [name for name in COUNT_NAMES if name in names]
    factors = FACTOR_NAMES if documented else [name for name in names if name and name not in counts[:1]]
    if not (counts and len(factors) == 2 and set(factors) <= set(names) - set(counts)):
        return []
    for name in (*factors, counts[0]):
        if names.count(name) > 1:
            raise _TableError(f"two columns are called {name}. Rename or remove one.", line)
    return [names.index(name) for name in (*factors, counts[0])]


def _number(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in cell else None


def _check_thousands(column: Column, separator: str) -> None:
    """Refuse 1,000 beside 10, unless the column or the file's separator shows what the mark means."""
    numbers = [cell for cell in column if _number(cell) is not None]
    for mark in "," if separator == "," else ",.":
        marked = [cell for cell in numbers if mark in cell]
        if len(marked) < len(numbers) and all(map(THOUSANDS.fullmatch, marked)):
            for cell in marked:
                if cell.endswith("000") or mark != ("," if separator == ";" else "."):
                    whole, decimal = cell.replace(mark, ""), f"{_number(cell):g}"
                    problem = f"{quoted(cell)} could be {whole} or {decimal}"
                    advice = "Write thousands with no separator, and decimals with other than three places"
                    raise _TableError(f"{problem}. {advice}.", column[cell])


def _count(cell: str, line: int) -> int:
    value = _number(cell)
    if value is None or not value.is_integer() or not 0 <= value <= MAX_COUNT:
        raise _TableError(
            f"the count is {quoted(cell)}. Give a whole number of spikes from 0 to {MAX_COUNT}, not a rate, "
            "or remove the row.",
            line,
        )
    return int(value)


def _levels(name: str, column: Column) -> tuple[Labels, dict[str, int]]:
    """The sorted labels, and each cell's place among them. 4 and 4.0 are one level, as are Grey and grey."""
    levels: dict[str, tuple[bool, float | str]] = {}  # numbers sort before words
    labels: dict[tuple[bool, float | str], tuple[str, int]] = {}
    for cell, line in column.items():
        text, number = unicodedata.normalize("NFC", cell), _number(cell)
        levels[cell] = (True, " ".join(text.casefold().split())) if number is None else (False, number)
        if levels[cell][1] in MISSING:
            raise _TableError(f"{quoted(name)} has no value. Fill it in, or remove the row.", line)
        label = text if number is None or THOUSANDS.fullmatch(cell) else f"{number + 0:.12g}"
        labels.setdefault(levels[cell], (label, line))
        if len(labels) > MAX_LEVELS:
            raise _TableError(f"{quoted(name)} has over {MAX_LEVELS} levels. Group them into fewer.", line)
    order = sorted(labels)
    return [labels[level] for level in order], {cell: order.index(levels[cell]) for cell in column}


def _check_design(trials: Trials, labels: tuple[Labels, Labels]) -> None:
    histograms, names = trials.histograms, [quoted(name) for name in trials.factors]
    observed = histograms.any(axis=2)
    if min(observed.shape) < 2:
        raise _TableError(f"{names[np.argmin(observed.shape)]} has only one level. The test needs two.")
    for axis, partners in enumerate((observed.sum(1), observed.sum(0))):
        if partners.min() < 2:
            label, line = labels[axis][partners.argmin()]
            raise _TableError(
                f"level {quoted(label)} of {names[axis]} occurs with only one level of {names[1 - axis]}, "
                "and the test needs two. Correct its spelling, or remove its rows.",
                line,
            )
    if observed.size > MAX_CONDITIONS:
        raise _TableError(f"the levels make over {MAX_CONDITIONS} conditions. Group them into fewer.")
    if np.count_nonzero(histograms.sum(axis=(0, 1))) < 2:
        raise _TableError("the counts hardly vary, so there is nothing to test. Check the count column.")
