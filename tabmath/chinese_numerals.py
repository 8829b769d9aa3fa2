"""Numbers in Chinese text: its own numerals, and the forms that digits take there."""

import re
from fractions import Fraction

from tabmath.numerals import Number

_DIGITS = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {"两": 2, "〇": 0}
_UNITS = {"十": 10, "百": 100, "千": 1000}
_GROUPS = {"亿": 10**8, "万": 10**4}
_DIGIT = f"[{''.join(_DIGITS)}]"
# 千 opens the units 千米, 千克 and 千瓦, where it is no part of the number.
_WHOLE = rf"(?:{_DIGIT}|十)(?:{_DIGIT}|[十百万亿]|千(?![米克瓦])){{0,20}}"
_DECIMAL = rf"{_WHOLE}(?:点{_DIGIT}{{1,9}}(?![十刻分]))?"
_MEASURES = (
    "个只本支枝张条棵朵辆台件块元角米克吨升斤岁天周人名位次倍页箱盒包袋瓶筐份根颗粒把头匹双套排行"
    "组层间道题片束桶杯碗盘艘架栋册封筒捆圈步秒亩度"
)
_UNIT_WORDS = "小时|分钟|千米|千克|公里|公斤|公顷|厘米|分米|毫米|毫升|平方|立方|年(?!级)"
_NUMERAL = re.compile(
    rf"""
    (?<![第几每\d{"".join([*_DIGITS, *_UNITS, *_GROUPS])}])(?<!星期)(?!零[^点])(?P<sign>负)?
    (?:
        (?:(?P<whole>{_WHOLE})又)?(?P<bottom>{_WHOLE}|[百千万])分之
        (?P<part>{_DECIMAL}|\d{{1,9}}(?:\.\d{{1,9}})?)
        # Numerals are also parts of ordinary words, so they count only before a measure word
        # or as a term of a sum.
        | (?P<count>{_DECIMAL})
        (?=[{_MEASURES}](?![形板尺])|{_UNIT_WORDS}|[加减乘除]|等于|是多少|的[和差积商])
    )
    """,
    re.VERBOSE,
)

_GAP = "\u200b"  # Keeps a fraction apart from its neighbours once its brackets are gone.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        # Normalised as they are, these would join the digits on both sides into one number.
        (r"(?<!\d)．|．(?!\d)", "。"),
        (r"(?<=\d)[，﹐](?=\d)", " , "),
        (r"(?<=\d)[：∶﹕︰](?=\d)", " : "),
        (r"\(\((\d+)\)/\((\d+)\)\)", r"(\1/\2)"),
        (r"(?<![\d.])(\d+)又?\((\d+/\d+)\)", rf"{_GAP}\1 \2{_GAP}"),
        (r"(?<=\d)又(?=\d+/\d)", " "),
        (r"\((\d+/\d+)\)", rf"{_GAP}\1{_GAP}"),
        (r"(?:(?<=[是为到至了作于度温])[-－−]|负)(?=\d)", " -"),
    ]
]


def plain_digits(text: str) -> str:
    """Rewrites forms such as 2((3)/(4)) so that `numerals.find_numbers` reads them."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def find_numerals(text: str) -> list[Number]:
    """Amounts written in characters, as in 三十五个, 三分之二 and 百分之二十. Not ordinals."""
    numbers = []
    for match in _NUMERAL.finditer(text):
        if match["count"]:
            value = _read(match["count"])
        elif bottom := _read(match["bottom"]):
            value = _read(match["whole"] or "") + _read(match["part"]) / bottom
        else:
            continue
        value = -value if match["sign"] else value
        numbers.append(Number(value, *match.span(), value))
    return numbers


def _read(text: str) -> Fraction:
    if text[:1].isdecimal():
        return Fraction(text)
    whole, _, decimals = text.partition("点")
    places = (Fraction(_DIGITS[digit], 10**place) for place, digit in enumerate(decimals, 1))
    return sum(places, Fraction(_read_whole(whole)))


def _read_whole(text: str) -> int:
    for character, size in (_GROUPS | dict(reversed(_UNITS.items()))).items():
        high, found, low = text.partition(character)
        if found:
            # Speech drops the last unit: 一百五 is 150.
            rest = _DIGITS[low] * size // 10 if low in _DIGITS else _read_whole(low)
            return (_read_whole(high) or 1) * size + rest
    return int("".join(str(_DIGITS[digit]) for digit in text) or 0)
