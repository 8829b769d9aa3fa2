"""Mathematics beyond a plain number: powers, roots, π, variables and tuples.

math-verify's LaTeX parser reads it. That takes a second to import, so it is loaded on first need.
"""

import functools
import random
import re
from decimal import Decimal
from typing import Any

NO_NUMBER = "undefined"  # Stands for a formula that is not one real number.

_COMMAND = r"\\(?:sqrt|[dt]?frac|binom|pi|pm|mp|infty|log|ln|exp|sin|cos|tan)(?![a-z])"
# m and s are left out, since m^2 and s^2 are units.
_VARIABLE = r"(?<![A-Za-z\\'])[a-ln-rt-z](?![A-Za-z'])"
_NUMBER = r"\d++(?:,\d{3}(?!\d))*+(?:\.\d+)?(?:e[-+]?\d\d?|!(?=\}))?"
_TERM = rf"(?:{_NUMBER}|{_COMMAND}|{_VARIABLE}|[√π±∞(){{}}\[\]])"
_JOINT = r"""
    \ ?[-+*/×÷·^_]\ ?-?|,\ ?-?
    |\ (?=[\\√π±{})\]])|(?<=[{(\[±√])\ ?-?                     # A space beside a symbol,
    |(?:(?<=\\pm|\\ln)|(?<=\\log|\\sin|\\cos|\\tan)|(?<=_\d)|(?<=_\{\d\}))\  # or after a function.
"""
_FORMULA = re.compile(rf"-?{_TERM}(?:(?:{_JOINT})?+{_TERM})*+", re.VERBOSE)
_BEYOND_ARITHMETIC = re.compile(
    rf"""
    {_COMMAND}|[√π±∞]|\d!\}}|(?<=.)\^
    |[(\[]\ ?-?[\d./]+,(?!\d{{3}}\b)\ ?-?[\d./]+[,)\]]       # a tuple or an interval
    |\d[aeinxyz]\b(?!\.m)(?!\ ?\d)|[a-z](?<!\de)\ ?(?:[+/]|-\ ?\d)|[-+/]\ ?[nxyz]\b
    """,
    re.VERBOSE,
)
_TO_LATEX = [
    (r"(?<=\d),(?=\d{3}(?!\d))", ""),
    (r"(?<=\d)e([-+]?\d+)", r"*10^{\1}"),
    (r"\A\{([^{}]*!)\}\Z", r"\1"),
    (r"√ ?([\d.]+|[a-z]|\([^()]*\))", r"\\sqrt{\1}"),
    (r"\^ ?(-?[\d.]+)", r"^{\1}"),
    *(("π", r"\\pi "), ("±", r"\\pm "), ("∞", r"\\infty "), ("[×·]", "*"), ("÷", "/")),
]
# Past these, parsing or working out could take minutes.
_LONGEST, _MOST_BRACKETS = 120, 12
_TOO_LARGE = re.compile(
    r"\^\{[^}]*[\^!]|\^\(|\^[^{]\^|\}\^\{[^}]*\}\^|\d{4}!|binom.*(\d{5}|[\^!])"
    r"|(?:sin|cos|tan|exp).*(?:\^\{\d\d|exp|!)"
)
_DIGITS = 40
# These need no parser.
_SIMPLE_FORMS = [
    (r"(?<=\d) ?[×x*·] ?10\^(?:[{(]([-+]?\d\d?)[})]|([-+]?\d\d?)(?!\.?\d))", r"e\1\2"),
    (r"(?<=\\boxed\{)(\d+!)(?=\})", r"{\1}"),  # Outside braces, it would end a sentence.
    (r" ?\^ ?(?:\{\\circ\}|\\circ)", "°"),
    (r"(?<=\d)\^\{?(st|nd|rd|th)\}?", r"\1"),
    (r"(?<![\\a-z])sqrt(?=\()", "√"),
    (r"(?<![\\a-z])(log|ln|exp|sin|cos|tan)(?=\()", r"\\\1"),
    (r"(?<=\d) ?\*? ?pi\b", "π"),
    (r"(?<=\d) squared\b(?! [a-z]+s\b)", "^2"),
    (r"(?<=\d) cubed\b(?! [a-z]+s\b)", "^3"),
]
_MAY_SIMPLIFY = re.compile(r"[\^!]|[a-z]\(|pi\b|squared|cubed")


def simplified(text: str) -> str:
    """With 3.2 × 10^{4} as 3.2e4, sqrt(2) as √(2), and no superscripts on degrees and ordinals."""
    for pattern, replacement in _SIMPLE_FORMS if _MAY_SIMPLIFY.search(text) else ():
        text = re.sub(pattern, replacement, text)
    return text


def with_values(text: str) -> str:
    """The text with each formula replaced by its value, or else by `NO_NUMBER`.

    >>> with_values("So 2^{10} bytes, not x + 1.")
    'So 1024 bytes, not undefined.'
    """

    def replace(match: re.Match[str]) -> str:
        formula = match[0]
        if not _BEYOND_ARITHMETIC.search(formula) or not re.search(r"[\dπ\\]", formula):
            return formula
        if re.fullmatch(r"\d+x", formula) and re.match(r" [a-z]{2}", text[match.end() :]):
            return formula  # "3x as many"
        return _value_text(formula) or NO_NUMBER

    return _FORMULA.sub(replace, text) if _BEYOND_ARITHMETIC.search(text) else text


def is_formula(text: str) -> bool:
    return bool(_BEYOND_ARITHMETIC.search(text) and _FORMULA.fullmatch(text))


def are_equal(first: str, second: str) -> bool:
    """Whether two formulas have the same values, wherever their variables are tried."""
    if "".join(first.split()) == "".join(second.split()):
        return True
    values = _values(first)
    return values is not None and values == _values(second)


def _value_text(formula: str) -> str | None:
    expression = _parse(formula)
    if not getattr(expression, "is_number", False):
        return None
    value = expression.evalf(_DIGITS + 10)
    if not (value.is_Number and value.is_finite and (not value or 1e-99 < abs(value) < 1e99)):
        return None
    mantissa, exponent = f"{Decimal(str(value)):.{_DIGITS - 1}e}".split("e")
    number = Decimal(f"{mantissa}e{exponent}")
    if number == int(number) and int(exponent) < _DIGITS:
        return str(int(number))
    return f"{mantissa}e{exponent}"


@functools.lru_cache(1024)
def _parse(formula: str) -> Any:
    """A SymPy expression with exact numbers, or None."""
    for pattern, replacement in _TO_LATEX:
        formula = re.sub(pattern, replacement, formula)
    brackets = sum(map(formula.count, "({["))
    if len(formula) > _LONGEST or brackets > _MOST_BRACKETS or _TOO_LARGE.search(formula):
        return None
    import sympy
    from latex2sympy2_extended import latex2sympy

    try:
        expression = latex2sympy(formula)
        with sympy.evaluate(False):
            exact = {each: sympy.Rational(str(each)) for each in expression.atoms(sympy.Float)}
            return expression.xreplace(exact)
    except Exception:  # The parser raises nothing more specific.
        return None


def _values(formula: str) -> Any:
    expression = _parse(formula) if _FORMULA.fullmatch(formula) else None
    return None if expression is None else [_sampled(expression, trial) for trial in range(2)]


def _sampled(expression: Any, trial: int) -> Any:
    """Its value at one random point; or, for a tuple, set or interval, its parts' values."""
    import sympy

    if not isinstance(expression, sympy.Expr):
        parts = [_sampled(part, trial) for part in expression.args]
        is_set = isinstance(expression, sympy.FiniteSet)
        return type(expression).__name__, sorted(parts, key=str) if is_set else parts
    point = {
        variable: sympy.Rational(random.Random(f"{variable} {trial}").randrange(-999, 999), 331)
        for variable in expression.free_symbols
    }
    return str(expression.evalf(_DIGITS, subs=point).evalf(20))
