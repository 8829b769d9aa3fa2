"""Numbers written in Chinese characters, read as exact fractions."""

import re
from fractions import Fraction

from tabmath.numerals.digits import Number

_DIGITS = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {"两": 2, "〇": 0}
_SCALES = {"亿": 10**8, "万": 10**4, "千": 1000, "百": 100, "十": 10}
_DIGIT = f"[{''.join(_DIGITS)}]"
# 千 opens the units 千米, 千克 and 千瓦, where it is no part of the number.
_WHOLE = rf"(?:{_DIGIT}|十)(?:{_DIGIT}|[十百万亿]|千(?![米克瓦])){{0,20}}"
_DECIMAL = rf"{_WHOLE}(?:点{_DIGIT}{{1,9}}(?![十刻分]))?"
_IN_DIGITS = r"\d{1,9}(?:\.\d{1,9})?"
_MEASURE = (
    "[个只本支枝张条棵朵辆台件块元角米克吨升斤岁天周人名位次倍页箱盒包袋瓶筐份根颗粒把头匹双套排行"
    "组层间道题片束桶杯碗盘艘架栋册封筒捆圈步秒亩度](?![形板尺])"
    "|小时|分钟|千米|千克|公里|公斤|公顷|厘米|分米|毫米|毫升|平方|立方|年(?!级)"
)
# Numerals are also parts of ordinary words, so they count only as the patterns here say.
_NUMERAL = re.compile(
    rf"""
    (?<![第几\d{"".join([*_DIGITS, *_SCALES])}])(?<!星期)(?!(?<=每)一|零[^点下])(?P<sign>负|零下)?
    (?:
        (?:(?P<whole>{_WHOLE})又)?(?P<bottom>{_WHOLE}|[百千万]|\d{{1,9}})分之
        (?P<top>{_DECIMAL}|{_IN_DIGITS})
        | (?P<half>一半(?!径))
        | (?P<tenths>[一二三四五六七八九]{{1,2}})[折成]
        | (?P<count>
            {_DECIMAL}(?={_MEASURE}|[加减乘除]|等于|是多少|的[和差积商])
            | (?<=[是为加减乘以于去上]){_DECIMAL}(?!\w)
        )
    )
    """,
    re.VERBOSE,
)


def find_numerals(text: str) -> list[Number]:
    """Amounts such as 三十五个, 三分之二, 百分之二十 and 八五折. Not ordinals."""
    numbers = []
    for match in _NUMERAL.finditer(text):
        if match["count"]:
            value = _read(match["count"])
        elif match["half"]:
            value = Fraction(1, 2)
        elif match["tenths"]:
            value = _read(f"零点{match['tenths']}")
        elif bottom := _read(match["bottom"]):
            value = _read(match["whole"] or "") + _read(match["top"]) / bottom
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
    for character, size in _SCALES.items():
        high, found, low = text.partition(character)
        if found:
            # Speech drops the last scale: 一百五 is 150.
            rest = _DIGITS[low] * size // 10 if low in _DIGITS else _read_whole(low)
            return (_read_whole(high) or 1) * size + rest
    return int("".join(str(_DIGITS[digit]) for digit in text) or 0)
