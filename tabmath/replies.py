"""The parts of a model's reply: its own text, its sentences, and where it states an answer."""

import re

from tabmath import numerals

_REASONING = "(?:think|thinking|reasoning)"
_NEW_PROBLEM = re.compile(
    r"(?:^ ?|[.!?] )(?:Question(?: \d+)?|Q|Problem(?: \d+)?|Table(?=:[\s\S]{0,3000}?\nQuestion:)):",
    re.MULTILINE,
)
_STATEMENT = re.compile(
    r"\b(?:answer|(?:correct|right|best) (?:option|choice))(?: to [^.:\n]{1,80}?)?"
    r"(?: (?:is|was|(?:would|will|should|must) be)\b ?:?| ?=)"
    r"|(?P<label>\banswer ?:|####)"
    r"|\bI(?: would|'d| will|'ll)? (?:pick|choose|select)\b(?= (?:option )?\(?(?-i:[A-Z])\b)",
    re.IGNORECASE,
)
_ENCLOSED = re.compile(
    r"\\(?:boxed|fbox) ?\{([^{}]*)\}|<answer>([^<>]*)</answer>"
    r"|(?:^|(?<=[.,] ))((?:[^\s,.]|[,.]\d| ){1,60}?) is the (?:correct |right |final )?answer\b",
    re.MULTILINE,
)
# A full stop ends a sentence, unless it belongs to a title or an initial or lower case follows.
_SENTENCE_END = re.compile(
    r"\n+|(?<=[.!?])(?<!\bM[rs]\.)(?<!\bMrs\.)(?<!\b(?:Dr|St|Mt|vs)\.) (?![a-z])"
)
_NOT_A_CLAIM = re.compile(
    r"\?$| \| |^(?:(?:first|next|then|now),? )?"
    r"(?:find|read|look|add|subtract|multiply|divide|count|compare) (?!.*(?:[=:] ?\S|\bget\b))",
    re.IGNORECASE,
)
_LONGEST_STATEMENT = 400
_MOST_STATEMENTS = 20  # A reply that loops can hold thousands.


def own_text(reply: str) -> str:
    """The reply in plain text, without reasoning blocks or any new problem that it runs on into."""
    text = re.split(f"</{_REASONING}>", reply)[-1]
    text = re.split(f"<{_REASONING}>", text)[0]
    text = numerals.plain_text(re.sub(r"\\n(?!eq?\b)", "\n", text))
    text = re.sub(r"\*\*+|__+|`", "", text)
    text = re.sub(r"(?<![\w*)])[*_]([^\s*_](?:[^\n*_]{0,80}[^\s*_])?)[*_](?![\w*])", r"\1", text)
    if _NEW_PROBLEM.match(text):  # It repeats our problem before it answers.
        text = re.sub(r"\A[\s\S]*?\bQuestion:.*(?:\nOptions:.*)?", "", text, count=1)
    if run_on := _NEW_PROBLEM.search(text, 1):
        text = text[: run_on.start() + 1]
    return text.partition("BECAUSE:")[0].strip() or text.strip()


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def claims(text: str) -> list[str]:
    """The sentences that might give an answer: no questions, table rows or bare instructions."""
    return [sentence for sentence in sentences(text) if not _NOT_A_CLAIM.search(sentence)]


def statements(text: str, *, cut_off: bool = False) -> list[str]:
    """What follows each "the answer is" and the like, to the end of its sentence; the last first.

    A statement that the token limit may have cut short is left out.
    """
    found = [(match.end(), "".join(match.groups(""))) for match in _ENCLOSED.finditer(text)]
    for marker in list(_STATEMENT.finditer(text))[-_MOST_STATEMENTS:]:
        rest = text[marker.end() : marker.end() + _LONGEST_STATEMENT].lstrip()
        first, *later = sentences(rest) or [""]
        # "Answer:" and "####" also head whole workings, so they count only before a short line.
        if marker["label"] and len(rest.partition("\n")[0].split()) > 6 and first[:1] != "(":
            continue
        if marker[0] == "####" and not re.fullmatch(r"[^a-z]*\d\S*( [a-z ]+)?\.?", first):
            continue
        if later or not cut_off or re.search(r"\D\.$", first):
            found.append((marker.start(), first))
    return [statement for _, statement in sorted(found, reverse=True)]
