"""The text of a Word paragraph's runs as Word shows it: without what is hidden or struck out, and with 10³ raised."""

from collections.abc import Iterable
from functools import cache
from itertools import groupby
from typing import Any

from docx.oxml.ns import qn

from sayback.text.scripts import in_script

_UNSHOWN = "vanish", "strike", "dstrike"
_POSITION = "vertAlign"
_OFF = "0", "false", "off"


class Runs:
    """Reads the runs of one document, whose `w:styles` element is `styles`."""

    def __init__(self, styles: Any) -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in styles.iter(qn("w:style"))}
        self._of_style = cache(self._inherited)

    def text(self, runs: Iterable[Any], paragraph_style: str | None) -> str:
        formatted = ((self._format(run, paragraph_style), run.text) for run in runs)
        shown = ((position, text) for (is_shown, position), text in formatted if is_shown and text)
        return "".join(
            in_script("".join(text for _, text in group), position)
            for position, group in groupby(shown, lambda run: run[0])
        )

    def _format(self, run: Any, paragraph_style: str | None) -> tuple[bool, str | None]:
        """Whether a run is shown, and its position. Its own format overrides its styles' (ECMA-376, 17.7.3)."""
        own, outer, inner = _properties(run), self._of_style(paragraph_style), self._of_style(run.style)

        def is_on(name: str) -> bool:
            if name in own:
                return own[name] not in _OFF
            return (outer.get(name, "0") in _OFF) != (inner.get(name, "0") in _OFF)  # a second style toggles it back

        return not any(map(is_on, _UNSHOWN)), (outer | inner | own).get(_POSITION)

    def _inherited(self, name: str | None) -> dict[str, str]:
        """A style's properties, with those of the styles that it is based on."""
        properties, seen = dict[str, str](), set()
        while name in self._styles and name not in seen:
            seen.add(name)
            properties, name = _properties(self._styles[name]) | properties, self._styles[name].basedOn_val
        return properties


def _properties(holder: Any) -> dict[str, str]:
    settings = holder.iterfind(f"{qn('w:rPr')}/*")
    return {setting.tag.rpartition("}")[2]: setting.get(qn("w:val"), "1") for setting in settings}
