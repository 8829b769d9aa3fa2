"""From LaTeX and typographic forms of numbers to plain characters."""

import re
import unicodedata


def _compiled(*rules: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


_TYPESETTING = _compiled(
    (r"[−‐-–]", "-"),
    (r"—", " — "),
    (r"⁄", "/"),
    (r"[‘’]", "'"),
    (r"\{,\}|,\\!", ","),
    (r"(?<=\d)\\,(?=\d{3})", ","),
    (r"\\(?:text\w*|math\w+|mbox)\{((?:[^{}]|\{[^{}]*\})*)\}", r"\1"),
    (r"\\(?:text\w*|math\w+|mbox)\{([^{}]*)\}", r"\1"),  # One may lie inside another.
    (r"\\[()\[\]]|\\[,;! ]|\\(?:left|right)\b", " "),
    (r"\\([$%])", r"\1"),
    (r"(?<=\d) ?(?=\\[dt]?frac)", " "),
    # Any other fraction stays in LaTeX, since 1+2/3 is not what \frac{1+2}{3} means.
    (r"\\[dt]?frac\{( ?-?[$\d.,]+ ?)\}\{( ?-?[$\d.,]+ ?)\}(?! ?[\\^][ps{\d])", r"\1/\2"),
    (r"\\[dt]?frac(\d)(\d)", r"\1/\2"),
    (r"\\(?:times|cdot)", "×"),
    (r"\\div", "÷"),
    (r"\\overline\{(\d+)\}", r"\1" * 16),  # As many digits as a float has.
    (r"(\d/\d+) ?(?:\\approx|≈) ?-?\d*\.\d+%?", r"\1"),  # The exact side is the answer.
    (r"\\approx|≈|→", "="),
)
_REWRITES = _compiled(
    (r"\(\((\d+)\)/\((\d+)\)\)", r"(\1/\2)"),  # Math23K writes 1/4 as ((1)/(4)).
    (r"\$\$", "$"),
    (r"[ \t]+", " "),
    (r"\$ (?=\d)", "$"),
    (r"(?:(?<=[={(])|(?<=\bis)|(?<=\bwas)) ?(?:- |minus )(?=\$?\d)", " -"),
    (r"(?<![\d.])(\d+) dollars? and (\d\d) cents", r"$\1.\2"),
    (r"(?<![\d.])(\d+) out of (\d+)(?=\.?$)", r"\1/\2"),
)


def plain_text(text: str) -> str:
    """Rewrites LaTeX and typographic forms of numbers, such as ¼ and −, in plain characters."""
    if not text.isascii() or "\\" in text or "{" in text:  # Most texts have nothing to undo.
        text = _without_typesetting(text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _without_typesetting(text: str) -> str:
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = re.sub(r"(?<![⁰¹²³⁴-⁹⁻])(?=⁻?[⁰¹²³⁴-⁹])", "^", text)
    text = re.sub(r"(?<=\d)[\u2009\u202f](?=\d{3}\b)", ",", text)
    text = unicodedata.normalize("NFKC", text)
    for pattern, replacement in _TYPESETTING:
        text = pattern.sub(replacement, text)
    return text
