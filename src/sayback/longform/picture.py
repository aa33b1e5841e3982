"""Drawing a graph's most relevant and heaviest edges."""

import textwrap
import warnings
from pathlib import Path
from typing import Any

from sayback.errors import SaybackError, missing_extra
from sayback.files.atomic import replacing
from sayback.longform.knowledge import Edge, Graph, Node
from sayback.longform.linearising import breadth_first

_ENDINGS = (".png", ".svg", ".pdf")
_EDGES = 30
_ROW = 0.5  # inches
_COLUMN = 5.0


def require_drawable(path: Path) -> None:
    """Raise an error if the path has no picture format's extension, or matplotlib is missing."""
    if path.suffix.lower() not in _ENDINGS:
        raise SaybackError("the ending names no kind of picture", f"Use {', '.join(_ENDINGS)}.", path)
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise missing_extra("a picture", "longform") from None


def draw(graph: Graph, path: Path) -> None:
    """Draw the graph into a PNG, SVG or PDF file.

    Subjects are left of their objects, and each edge has its own row, so that labels do not overlap.
    """
    require_drawable(path)
    from matplotlib.figure import Figure

    edges = sorted(graph.edges, key=lambda edge: -edge.relevance * (edge.weight + edge.subject.weight**0.5))[:_EDGES]
    places, rows = _lay_out(edges)
    columns = 1 + max((column for column, _ in places.values()), default=1)
    figure = Figure(figsize=(_COLUMN * (columns - 0.3), _ROW * (len(edges) + 2)))
    axes: Any = figure.add_axes((0, 0, 1, 1), xlim=(-0.35, columns - 0.65), ylim=(len(edges), -2))
    axes.set_axis_off()
    style: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 8, "parse_math": False}
    axes.text((columns - 1) / 2, -1.4, _wrapped(graph.query, 90), **style | {"fontsize": 12})
    boxes = {}
    for node, place in places.items():
        box = {"boxstyle": "round", "facecolor": "#dbe9f6", "edgecolor": "#46719b"}
        boxes[node] = axes.text(*place, _wrapped(f"{node.name} ({node.weight})", 44), bbox=box, **style)
    for edge, row in rows.items():
        middle, line = (places[edge.subject][0] + 0.5, row), {"color": "#888888", "lw": min(3, 0.7 * edge.weight)}
        label = axes.text(*middle, _wrapped(edge.predicate, 30), bbox={"color": "white", "pad": 1}, **style)
        ends = (
            (boxes[edge.subject], (1, 0.5), label, (0, 0.5), "-"),
            (label, (1, 0.5), boxes[edge.object], (0, 0.5), "->"),
        )
        for start, leaving, end, arriving, head in ends:
            axes.annotate(
                "", arriving, leaving, end, start, line | {"arrowstyle": head, "shrinkA": 4, "shrinkB": 4}, zorder=0
            )
    with replacing(path) as temporary, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # matplotlib warns of each letter that the font lacks
        figure.savefig(temporary, format=path.suffix[1:].lower(), dpi=120)


def _lay_out(edges: list[Edge]) -> tuple[dict[Node, tuple[int, float]], dict[Edge, int]]:
    """Each node's column and row, and each edge's row."""
    places: dict[Node, tuple[int, float]] = {}
    rows: dict[Edge, int] = {}

    for start, own in breadth_first(edges):
        column, _ = places.setdefault(start, (0, len(rows) + (len(own) - 1) / 2))
        for edge in own:
            rows[edge] = len(rows)
            places.setdefault(edge.object, (column + 1, rows[edge]))
    return places, rows


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill("".join(filter(str.isprintable, text)), width, max_lines=3, placeholder="…")
