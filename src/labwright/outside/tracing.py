"""Numbers and error bars in the paper that no result bears out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, islice

from labwright.audit.document import CITE, Document, Passage
from labwright.ledger.outputs import Finding
from labwright.outside.printed import Printed, cells, numbers_in, tables
from labwright.outside.results import Numbers, Results, series

KIND = "untraced_number"
REPORTING = re.compile(r"(?i)abstract|result|experiment|evaluat|analy|discuss|conclu|ablat|^$")
SETUP = re.compile(r"(?i)set-?up|setting|design|related|background|hyper-?param")
SPREAD_CODE = re.compile(rb"(?i)std|\bsem\b|\bsd\(|\bvar\(|variance|bootstrap|percentile|interval")
MIN_DIGITS, MAX_PAIRS = 3, 20_000

Cell = tuple[Passage, int, Printed]


def check_numbers(paper: Document, results: Results, typed: Numbers) -> Iterator[Finding]:
    """`typed` holds the settings in the code."""
    grids = [cells_of(table) for table in tables(paper)]
    exact = [cell for grid in grids for cell in grid if cell[2].digits >= MIN_DIGITS]
    lost = [cell for cell in exact if not holds(results.numbers, cell[2])]
    if exact and (not results.exist or (len(exact) > 10 and len(lost) > 0.7 * len(exact))):
        message = (
            f"{len(lost)} of the {len(exact)} precise numbers in the tables match no result:"
            " the folder seems to lack the result files"
        )
        yield exact[0][0].finding(KIND, message, "warning")
    elif results.exist:
        for grid in grids:
            yield from check_table(grid, results, typed)
        yield from check_prose(paper, grids, results, typed)


def holds(numbers: Numbers, number: Printed) -> bool:
    return numbers.hold(number.value, number.unit)


def cells_of(table: list[Passage]) -> list[Cell]:
    """A row that cites a work quotes that work's results."""
    return [
        (row, column, number)
        for row in table
        if not CITE.search(row.text)
        for column, cell in enumerate(cells(row))
        for number in numbers_in(cell)
    ]


def check_table(grid: list[Cell], results: Results, typed: Numbers) -> Iterator[Finding]:
    wrong = miscopied(grid, results) if results.complete else {}
    for (row, _, number), name in wrong.items():
        yield row.finding(KIND, f"{number.text} matches no result, while its column is “{name}”")
    exact = [cell for cell in grid if cell[2].digits >= MIN_DIGITS and not cell[2].is_spread]
    found = [cell for cell in exact if holds(results.numbers, cell[2])]
    derived = Numbers(derivations(lines_of(found)))
    doubtful = [
        cell
        for cell in exact
        if not (cell in wrong or holds(results.numbers, cell[2]) or typed.near(cell[2].value, 1e-9))
        and not (is_average(cell, grid) or derived.rounds_to(cell[2].value, cell[2].unit))
    ]
    if doubtful:
        listed = ", ".join(cell[2].text for cell in doubtful[:5])
        message = f"{len(doubtful)} of this table's {len(exact)} numbers match no result: {listed}"
        yield doubtful[0][0].finding(KIND, message, "warning")


def miscopied(grid: list[Cell], results: Results) -> dict[Cell, str]:
    """Cells that break a column which was otherwise copied from one named result."""
    lines: dict[int, list[Cell]] = {}
    for cell in grid:
        if cell[2].value and not cell[2].is_spread:
            lines.setdefault(cell[1], []).append(cell)
    wrong = {}
    for line in lines.values():
        name, odd = source_of(line, results)
        for cell in odd:
            number = cell[2]
            if not (results.named.rounds_to(number.value, number.unit) or is_average(cell, grid)):
                wrong[cell] = name
    # If more of a row is lost, that run's files may just be missing.
    rows = Counter(cell[0] for cell in grid if cell in wrong or not holds(results.numbers, cell[2]))
    return {cell: name for cell, name in wrong.items() if rows[cell[0]] == 1}


def source_of(line: list[Cell], results: Results) -> tuple[str, list[Cell]]:
    """The result that has most of these numbers, and not by luck; and the cells that it lacks."""
    size = len({cell[2].value for cell in line})
    best: tuple[str, list[Cell]] = ("", line)
    for name, numbers in results.by_name.items() if len(line) > 1 else ():
        if size <= len(numbers.values) <= 6 * size:
            odd = [cell for cell in line if not numbers.rounds_to(cell[2].value, cell[2].unit)]
            best = (name, odd) if len(odd) < len(best[1]) else best
    digits = sum(n.digits for n in {cell[2] for cell in line if cell not in best[1]})
    return best if digits >= 5 and 3 * len(best[1]) <= len(line) else ("", [])


def is_average(cell: Cell, grid: list[Cell]) -> bool:
    row, column, number = cell
    others = [each for each in grid if each is not cell and not each[2].is_spread]
    across = [n.value for r, _, n in others if r is row]
    down = [n.value for _, c, n in others if c == column]
    totals = [sum(line) / k for line in (across, down) if len(line) > 1 for k in (1, len(line))]
    labelled = re.search(
        r"(?i)average|mean|avg|total|overall|improve|gain|ratio|delta|Δ", cells(row)[0]
    )
    return bool(labelled) or any(abs(total - number.value) <= number.unit for total in totals)


def lines_of(grid: list[Cell]) -> list[list[float]]:
    lines: dict[object, list[float]] = {}
    for row, column, number in grid:
        for line in (row, column):
            lines.setdefault(line, []).append(number.value)
    return list(lines.values())


def derivations(lines: Iterable[list[float]]) -> Iterator[float]:
    pairs = (pair for line in lines for pair in combinations(line[:40], 2) if all(pair))
    for a, b in islice(pairs, MAX_PAIRS):
        yield from (a - b, a / b, b / a, (a - b) / a, (a - b) / b)


def check_prose(
    paper: Document, grids: list[list[Cell]], results: Results, typed: Numbers
) -> Iterator[Finding]:
    lines = [line for grid in grids for line in lines_of(grid)]
    by_name: dict[str, list[float]] = {}
    for (_, keys), values in series(results.all).items():
        by_name.setdefault(keys[-1], []).append(values[-1])
    tabled = [value for line in lines for value in (*line, sum(line) / len(line), 1 - line[0])]
    few = [values for values in by_name.values() if len(values) <= 12]
    derived = Numbers([*tabled, *derivations(lines), *derivations(few)])
    for passage in filter(reports, paper.passages):
        numbers = [each for each in numbers_in(passage.text) if not each.is_spread]
        local = Numbers(derivations([[each.value for each in numbers]]))
        lost = [
            each.text
            for each in numbers
            if each.digits >= MIN_DIGITS
            and not any(holds(known, each) for known in (results.numbers, local))
            and not derived.rounds_to(each.value, each.unit)
            and not typed.near(each.value, 1e-9)
        ]
        if lost:
            message = f"no result, nor a difference or ratio of two, gives {', '.join(lost[:5])}"
            yield passage.finding(KIND, message, "warning")


def reports(passage: Passage) -> bool:
    own = passage.kind in ("prose", "caption") and not CITE.search(passage.text)
    section = passage.section
    return (
        own
        and bool(REPORTING.search(section))
        and ("esult" in section or not SETUP.search(section))
    )


def check_error_bars(paper: Document, results: Results, code: bytes) -> Iterator[Finding]:
    own = (each for each in paper.passages if not CITE.search(each.text))
    bars = [(each, n) for each in own for n in numbers_in(each.text) if n.is_spread and n.value]
    if not bars or not (results.exist or code):
        return
    lost = [(each, n) for each, n in bars if not holds(results.numbers, n)]
    has_spread = any(SPREAD_CODE.search(name.encode()) for name in results.names)
    repeated = any("*" not in each.keys for each in results.summaries)
    if code and not (SPREAD_CODE.search(code) or has_spread or repeated) and lost:
        message = (
            f"{len(bars)} error bars, such as ± {lost[0][1].text}, have no source: no code computes"
            " a spread, and no result holds one or was repeated"
        )
        yield lost[0][0].finding(KIND, message, "error" if results.exist else "warning")
    elif results.exist and lost and len(lost) >= len(bars) / 4:
        message = (
            f"{len(lost)} of {len(bars)} error bars, such as ± {lost[0][1].text}, are in no result"
            " and are not the spread of any repeated one"
        )
        yield lost[0][0].finding(KIND, message, "warning")
