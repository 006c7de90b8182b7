"""The grid's ratios as an SVG bar chart, from the file that `grid --results` wrote."""

from statistics import geometric_mean

import orjson

from benchmarks.grid import Cell
from benchmarks.options import Options

LEFT, TOP, COLUMN, BAR, ROW = 140, 64, 104, 58, 30
LONGEST = 4  # the ratio at which bars stop growing, or a few would dwarf the rest
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
svg { background: #fff } rect { fill: #2f81f7 } line { stroke: #1f2328 }
@media (prefers-color-scheme: dark) {
  svg { background: #0d1117 } text { fill: #e6edf3 } line { stroke: #e6edf3 }
}
"""


def run(options: Options) -> None:
    if options.results is None:
        raise SystemExit("Give --results: the file that `grid` wrote.")
    cells = [Cell(**cell) for cell in orjson.loads(options.results.read_bytes())]
    print(_draw([cell for cell in cells if cell.rival]))


def _draw(cells: list[Cell]) -> str:
    workloads = dict.fromkeys(cell.workload for cell in cells)
    tokenizers = dict.fromkeys(cell.tokenizer for cell in cells)
    columns = {name: LEFT + index * COLUMN for index, name in enumerate(workloads)}
    rows = {name: TOP + index * ROW for index, name in enumerate(tokenizers)}
    unit = BAR / LONGEST
    mean = geometric_mean(cell.ratio for cell in cells)
    title = f"Speed over the fastest right peer (the tick), geometric mean {mean:.1f}×"
    title += f". Bars stop at {LONGEST}×."

    shapes = [_text(12, 24, title)]
    shapes += [_text(x, TOP - 10, name) for name, x in columns.items()]
    shapes += [_text(12, y + 13, name) for name, y in rows.items()]
    for cell in cells:
        x, y, length = columns[cell.workload], rows[cell.tokenizer], min(cell.ratio, LONGEST) * unit
        shapes += [
            f'<rect x="{x}" y="{y}" width="{length:.1f}" height="16"/>',
            f'<line x1="{x + unit:.1f}" x2="{x + unit:.1f}" y1="{y - 3}" y2="{y + 19}"/>',
            _text(x + max(length, unit) + 4, y + 13, f"{cell.ratio:.1f}×"),
        ]
    box = f"0 0 {LEFT + len(columns) * COLUMN} {TOP + len(rows) * ROW}"
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}" role="img">'
    return "\n".join([opening, f"<title>{title}</title><style>{STYLE}</style>", *shapes, "</svg>"])


def _text(x: float, y: float, content: str) -> str:
    return f'<text x="{x:.0f}" y="{y}">{content}</text>'
