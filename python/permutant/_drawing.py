"""Pictures for notebooks. They take the colour of the text round them, so they suit any theme."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape

from ._native import Model

_CELL = 40
_PANCAKE = (220, 22)
_MOST_CELLS = 2500
_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def text(words: object) -> str:
    return escape(_ILLEGAL_IN_XML.sub("\ufffd", str(words)))


def _svg(size: tuple[float, float], shown_width: float, body: Sequence[str]) -> str:
    width, height = size
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height:g}" '
        f'width="{shown_width:.0f}" height="{shown_width * height / width:.0f}" '
        f'font-family="system-ui, sans-serif" text-anchor="middle">{"".join(body)}</svg>'
    )


def _polygon(corners: Sequence[Sequence[float]], place: Sequence[float], paint: str) -> str:
    x, y = (start + 0.5 for start in place)
    points = (f"{(u - x) * _CELL:.1f},{(v - y) * _CELL:.1f}" for u, v in corners)
    return f'<polygon points="{" ".join(points)}" {paint}/>'


def state_svg(model: Model, state: str, largest: int = 420) -> str | None:
    """None if the puzzle is too large to be made out."""
    if model.cells > _MOST_CELLS:
        return None
    is_stack, places, links, outlines = model.figure()
    step_x, step_y = _PANCAKE if is_stack else (_CELL, _CELL)
    middles = [f"{(column + 0.5) * step_x:g} {(row + 0.5) * step_y:g}" for column, row in places]
    lines = "".join(f"M{middles[one]}L{middles[other]}" for one, other in links)
    body = [f'<path d="{lines}" stroke="#888" stroke-width="2"/>'] if links else []
    for cell, (_, label, rank, turn, colour, is_blank, facets) in enumerate(model.tokens(state)):
        width, height = step_x * (0.25 + 0.75 * rank if is_stack else 1) - 3, step_y - 3.0
        fill = "rgb({},{},{})".format(*colour) if colour else f"hsl({215 + 300 * rank:.0f},70%,80%)"
        paint = 'fill="#888" opacity=".15"' if is_blank else f'fill="{fill}" stroke="#0004"'
        box = f'x="{-width / 2:g}" width="{width:g}"'
        parts = [f'<rect {box} y="{-height / 2:g}" height="{height}" rx="6" {paint}/>']
        if outlines:
            painted = [(f'fill="rgb{own}" stroke="#0008"', corners) for own, corners in facets]
            polygons = painted or [(paint, outlines[cell])]
            parts = [_polygon(corners, places[cell], own) for own, corners in polygons]
        if turn is not None:
            edge = f'{box} y="6"' if is_stack else 'x="-6" width="12" y="-17"'
            parts.append(
                f'<rect {edge} height="3.5" rx="2" fill="#432" transform="rotate({360 * turn:g})"/>'
            )
        if not is_blank and not colour:
            size = min(height * 0.6, 1.6 * (width - 4) / len(label), 17)
            parts.append(
                f'<text dy=".35em" font-size="{size:.1f}" fill="#1b2230">{text(label)}</text>'
            )
        body.append(f'<g transform="translate({middles[cell]})">{"".join(parts)}</g>')
    ends = [end for own in outlines for end in own] or [[x + 1, y + 1] for x, y in places]
    width, height = max(x for x, _ in ends) * step_x, max(y for _, y in ends) * step_y
    return _svg((width, height), width * min(1, largest / max(width, height)), body)
