"""Words that make an operator or a constant likely. Without them, the search prices it higher.

They prune trees that reach an answer by chance, and are a sign for confidence.
"""

import functools
import re
from collections.abc import Iterable

_MORE = r"more|great|high|larg|big|long|over|above|exceed|after|later|past|since|\w+er than|beyond"
_LESS = r"less|few|low|small|short|under|below|before|earl|prior|\w+er than|within|top \w+"
_NOT = r"not\b|no\b|n't|\bnon|never|neither|without|fail"
_EXTREME = r"\w{2,}est\b|most|least|more\b|less\b|\w{3,}er\b|top|best|worst|first|last|max|min"
_EXTREME += r"|w[io]n|lead|recent|next|bottom|peak|final|debut|1st"
_CHANGE = r"differ|chang|increas|decreas|more|less|few|\w+er than|\w+er (is|was|did|does|are)\b"
_CHANGE += r"|between|long|after|before|apart|gap|margin|by how|\bby\W*$|grow|minus|left|behind"
_CHANGE += r"|need|days|nights"

_WORDS = {
    ("where>", ">"): rf"{_MORE}|{_NOT}|any|least|w[io]n|better|between|outside|ris|ros|grew|incr",
    ("where>=", ">="): rf"least|or (more|\w+er|above|over)|and (up|above)|since|between|from|{_NOT}"
    r"|minimum|enough|reach|through|\d0s",
    ("where<", "<"): rf"{_LESS}|{_NOT}|between|outside|fall|fell|drop|decr|negative|los[st]",
    ("where<=", "<="): rf"at most|or (less|\w+er|below|under)|up to|top|between|from|{_NOT}|first"
    r"|within|until|through|maximum|enough|by \d|\d0s",
    ("largest", "smallest", "max", "min"): _EXTREME,
    (
        "top",
        "bottom",
    ): r"(top|bottom|first|last|\w+est|best|worst) (\d+|two|three|four|five|six|ten)"
    r"|(\d+|two|three|four|five|ten) (\w+est|best|worst|most|least|top)"
    r"|(which|what|name the) (\d|two|three|four|five) ",
    ("nthlargest", "nthsmallest"): r"second|third|fourth|fifth|sixth|seventh|ninth|\dth|2nd|3rd"
    r"|next (\w+est|most|to last)|runner",
    ("order", "first", "last"): r"first|last|top|bottom|earliest|latest|recent|final|begin|start"
    r"|debut|1st|second|third|fourth|fifth|end\b|open|current|oldest|newest|listed|w[io]n",
    ("next", "after"): r"after|next|follow|below|under|behind|succe|later|subsequent|since|before"
    r"|previous|replac|lower|then",
    (
        "previous",
        "before",
    ): r"before|previous|prior|above|prece|predec|ahead|earlier|over|until|after"
    r"|front|higher|next",
    ("through",): r"from|between|through|until|\d ?[-–] ?\d|\bto\b",
    ("except",): rf"{_NOT}|other|besides?|except|apart|aside|outside|exclud|also|else|along|after"
    r"|but\b|next (\w+est|most)|with\b",
    ("same", "equal", "="): r"same|\btie|equal|share|also|as many|as much|match|other|along|draw",
    ("filled",): r"ha(ve|d|s)\b|with|list|any|chart|record|note|known|made?|place|receiv|earn|got",
    ("blank",): rf"{_NOT}|blank|miss|unknown|lack|empty",
    ("exceeds",): rf"than|{_MORE}|w[io]n|los[set]|beat|victor|defeat|ris|ros|fell|decr|incr",
    ("mean", "meanby", "rowmeans"): r"averag|mean|avg|typical",
    ("median",): r"median|middle",
    ("mode", "commonest"): r"most|mode|common|often|frequen|more|major|largest|top|usual|twice",
    ("rarest",): r"least|fewest|less|fewer|only|once|rare|smallest|lowest|different",
    ("countby",): r"once|twice|times|more than|multiple|at least|only|each|both|repeat",
    ("totalby",): r"most|least|total|\w+est\b|more|less|combined|overall",
    ("distinct",): r"differ|distinct|unique|separate|kinds|types|represent|countries|nations|teams",
    ("range",): r"range|differ|long|span|spread|between|years",
    ("slope",): r"rate|slope",
    ("function", "linear"): r"function|linear|relation",
    ("streak",): r"consecutiv|in a row|streak|straight",
    ("gap", "eachgap", "each-", "since", "spread"): rf"{_CHANGE}|short|clos|los[st]|w[io]n|time",
    ("rise",): r"increas|decreas|ris|ros|fall|fell|drop|jump|gr[eo]w|gain|chang|gap|declin",
    ("each+", "added"): r"total|combin|together|sum|both|and\b|scor",
    ("each*",): r"total|cost|revenue|value|worth|area|pay|earn",
    ("each/",): r"per\b|ratio|rate|averag|percent|densit",
    ("eachgrowth", "growth", "drop"): r"percent|%|grow",
    ("distance",): r"clos|near|\w+est\b",
    ("-",): rf"{_CHANGE}|{_NOT}|other|besides|remain|net\b|old|miss|\?.+|profit|save|lead|beat",
    ("+",): r"total|\bsum|combin|together|both|\band\b|plus|\bor\b|\ball\b|long|add",
    ("*",): r"\d|each|per\b|twice|double|product|dozen|two|three|four|five|cost",
    ("/",): r"ratio|per\b|times|fraction|probab|proportion|averag|mean|rate|percent|share|each",
    ("count",): r"how (many|long|often)|number|total|count|amount|times|more|less|few|differ|any"
    r"|fraction|probab|proportion|percent|sum",
    ("whole",): r"\bcan\b|could|whole|full|afford|fit",
    ("second",): r"scor|point|goal|end|left|last|until|die|w[io]n|los[set]|allow|oppon|against",
    ("year",): r"year|when|old|long|season",
    ("month",): r"month",
    ("day",): r"\bday|date",
    (
        "items",
    ): r"how many (people|\w+(ers|ors|ists))|number of \w+(ers|ors)|than one|only one|multiple",
    ("length",): r"(longest|shortest) (\w+ )?(name|title|word)|letters",
    ("alphabet",): r"alphabet",
    ("0",): rf"{_NOT}|zero|any|shut ?out|scoreless|undefeated|ris|ros|fall|fell|drop|negative",
    ("1",): r"\b(a|an|one|once|first|single|w[io]n|winner|top|only|gold|champion)|long|years",
    ("2",): r"twice|runner|both|next|second|half|double",
}


_BY_NAME = {name: words for names, words in _WORDS.items() for name in names}
_pattern = functools.cache(re.compile)


def missing(question: str, among: Iterable[str] = _BY_NAME) -> frozenset[str]:
    """The names of the operators and constants whose words the question lacks."""
    lower, cued = question.lower(), _BY_NAME.keys() & among
    return frozenset(name for name in cued if not _has(lower, _BY_NAME[name]))


@functools.lru_cache(len(_WORDS))  # A question's trees are judged one after another.
def _has(question: str, words: str) -> bool:
    return bool(_pattern(words).search(question))
