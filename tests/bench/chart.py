"""Draws the benchmark's ladder table, read from standard input, as an SVG chart."""

import math
import sys
from collections.abc import Iterable, Iterator
from html import escape

WIDTH, HEIGHT = 860, 440
LEFT, RIGHT, TOP, BOTTOM = 70, 560, 50, 390
COLOURS = {"dense": ["#999", "#e69f00", "#d55e00"], "separable": ["#56b4e9", "#cc79a7"]}
HALO_COLOURS = {"dense": "#0072b2", "separable": "#009e73"}


def read_ladder(lines: Iterable[str]) -> tuple[list[str], dict[str, list[float]]]:
    """Returns the mask sizes, and each rung's times at them."""
    rows = [[cell.strip() for cell in line.strip().strip("|").split("|")] for line in lines]
    start = next(i for i, row in enumerate(rows) if row[0].startswith("Ladder, "))
    sizes = [heading for heading in rows[start][1:] if " at " not in heading]
    rungs = {
        row[0]: [float(cell) for cell in row[1 : len(sizes) + 1]]
        for row in rows[start:]
        if row[0].split(": ")[0] in COLOURS and "absent" not in row
    }
    return sizes, rungs


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#222") -> str:
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">'
        f"{escape(words)}</text>"
    )


def draw(sizes: list[str], rungs: dict[str, list[float]]) -> Iterator[str]:
    times = [time for row in rungs.values() for time in row]
    low, high = math.floor(math.log10(min(times))), math.ceil(math.log10(max(times)))

    def x_of(column: int) -> float:
        return LEFT + (RIGHT - LEFT) * column / (len(sizes) - 1)

    def y_of(time: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (math.log10(time) - low) / (high - low)

    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"'
    yield ' font-family="sans-serif" font-size="13">'
    yield f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>'
    yield text(LEFT, 26, "Microseconds for 8192x8192 floats, by mask size (lower is faster)")
    for tick in [m * 10**power for power in range(low, high) for m in (1, 2, 5)] + [10**high]:
        yield f'<path d="M{LEFT} {y_of(tick):.0f}H{RIGHT}" stroke="#e5e5e5"/>'
        yield text(LEFT - 10, y_of(tick) + 4, f"{tick:,}", "end")
    for column, size in enumerate(sizes):
        yield text(x_of(column), BOTTOM + 22, size, "middle")

    unused = {kind: iter(colours) for kind, colours in COLOURS.items()}
    label_y = 0.0
    for name, row in sorted(rungs.items(), key=lambda rung: -rung[1][-1]):
        kind = name.split(": ")[0]
        colour = HALO_COLOURS[kind] if "halo" in name else next(unused[kind])
        points = " ".join(f"{x_of(i):.0f},{y_of(time):.1f}" for i, time in enumerate(row))
        dashes = ' stroke-dasharray="3 5" stroke-width="5"' if "OpenCL" in name else ""
        style = dashes or ' stroke-width="2"'
        yield f'<polyline points="{points}" fill="none" stroke="{colour}"{style}/>'
        label_y = max(y_of(row[-1]) + 4, label_y + 16)
        yield text(RIGHT + 12, label_y, name + (" (dashed)" if dashes else ""), colour=colour)
    yield "</svg>"


if __name__ == "__main__":
    print(*draw(*read_ladder(sys.stdin)), sep="\n")
