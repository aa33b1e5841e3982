"""Superscripts and subscripts in plain text."""

_FIGURES = "0123456789+-−–=()"
_SCRIPTS = {
    "superscript": ("^", str.maketrans(_FIGURES, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")),
    "subscript": ("_", str.maketrans(_FIGURES, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")),
}


def in_script(text: str, position: str | None) -> str:
    """Raised or lowered text, written so that its digits join no number beside it. Letters alone stay, as in "1st".

    >>> in_script("-3", "superscript"), in_script("2", "subscript"), in_script("0.5 ", "superscript")
    ('⁻³', '₂', '^(0.5) ')
    """
    if position not in _SCRIPTS:
        return text
    (mark, figures), core = _SCRIPTS[position], text.strip()
    if all(character in _FIGURES + ", " for character in core):
        return text.translate(figures)
    return text.replace(core, f"{mark}({core})") if any(map(str.isdigit, core)) else text
