"""The parts of a model's reply: its own text, its claims, and where it states an answer."""

import re

from tabmath import numerals
from tabmath.answers import formulas, records

_REASONING = "(?:think|thinking|thought|reasoning)"
_END_OF_TURN = re.compile(
    r"<\|(?:endoftext|end_of_text|im_end|im_start|eot_id|user)\|>|</s>|<eos>|<end_of_turn>|\[INST\]"
)
_NEW_PROBLEM = re.compile(
    r"""
    (?:^[ \#]*|(?<=[.!?\d]\ ))
    (?:(?:Question|Problem|Example|Exercise)(?:\ \d+)?:|(?:Question|Problem|Example)\ \d+$
      |(?:Next|New|(?:Here(?:'s|\ is)|Try)\ another|Another)\ (?:question|problem)[:.]
      |Q:|Q\d+:(?=.*\?)                                              # Q1 may be a quarter.
      |\[(?i:question|problem)\]|User:|Human:|Instruction:|Table:(?=\ \[TITLE|.*\|))
    """,
    re.MULTILINE | re.VERBOSE,
)
_NEW_TEXT_TO_LABEL = re.compile(r"\n(?:Text|Input|Message|Ticket|Review|Tweet|Sentence):")
_LABEL = re.compile(rf"(?i)\n(?:{records.LABEL_NAMES}):")
_INTRODUCTION = re.compile(
    r"""
    \s*(?:(?:Let|Sure|OK|Okay|Given|Here|To|We)\b\D*(?:\n.*\|.*)*\s*)?
    |(?:[^\d\n]*\n)*[\s\#]*(?:Given|Known|Data|Facts|Information)(?:\ \w+)?(?::|\n)(?s:.*)
    """,
    re.VERBOSE,
)
_RETRACTION = re.compile(
    r"""
    (?<!\?\ )\b(?:wait|no|oops|sorry|actually)[,.!]?\ (?:that|this)(?:'s|\ is|\ was)
      \ (?:wrong|incorrect|not\ (?:right|correct))[.,!:]
    |\bI\ (?:made\ a\ mistake|was\ wrong)[.,!:]|^Correction:(?!\ (?:none|not?\ \w*\ ?needed))
    |\b(?:oops|sorry)[,.!]?\ I\ (?:meant|forgot[^,.]*)
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# These mark a sentence that names a wrong answer, or the answer to another question.
_DISOWNED = re.compile(
    r"(?i)(?:\b(?:wrong|incorrect|tempting|mistaken|naive|trap)|(?:not|n't) (?:think|believe))"
    r"(?: that)?(?: \w+)? \Z"
)
_MISTAKING = re.compile(r"(?i)\bif (?:you|we|one) (?:forg[eo]t|ignor|skip|miss|le[af]\w+ out)")
_SUPPOSING = re.compile(
    r"(?i)\b(?:if|without|otherwise|unless|had|were|suppose|ignoring|excluding|including)\b"
)
_STATEMENT = re.compile(
    r"""
    \b(?:answer|(?:correct|right|best)\ (?:option|choice))(?:\ to\ [^.:\n]{1,80}?)?
      (?:\ (?:is|was|(?:would|will|should|must)\ be)\b\ ?:?|\ ?=)     # The answer to this is
    |(?P<label>\banswer"?\ ?:|\[answer\]|\#\#\#\#)                   # Answer:, or GSM8K's marker
    |\bI(?:\ would|'d|\ will|'ll)?\ (?:pick|choose|select)\b
      (?=\ (?:option\ )?\(?(?-i:[A-Z])\b)                            # I pick (B)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ENCLOSED = re.compile(
    r"""
    \\(?:boxed|fbox)\ ?\{((?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+)\}
    |<answer>([^<>]*)</answer>
    |(?:^|(?<=[.,]\ ))((?:[^\s,.]|[,.]\d|\ ){1,60}?)
      \ is\ the\ (?:correct\ |right\ |final\ )?answer\b
    """,
    re.MULTILINE | re.VERBOSE,
)
_OPENS_A_WORKING = re.compile(
    r"(?:Let(?:'s| us| me)|First,|We (?:need|can|will)|To (?:find|solve)) "
)
_LIST_ITEM = re.compile(r"(?:\d\d?[.)] [A-Z]|[-*•] [A-Za-z]|Step \d)")
# A full stop ends a sentence, unless it belongs to a title or lower case follows.
_SENTENCE_END = re.compile(
    r"\n+|(?<=[.!?])(?<!\bM[rs]\.)(?<!\bMrs\.)(?<!\b(?:Dr|St|Mt|vs)\.) (?![a-z])"
)
_NOT_A_CLAIM = re.compile(
    r"""
    \?$|\ \|\                                                        # a question; a table row
    |^(?:(?:first|next|then|now),?\ )?(?:find|read|look|add|subtract|multiply|divide|count|compare)
      \ (?!.*(?:[=:]\ ?\S|\bget\b))                                  # an instruction with no result
    |^\(?(?:note|check|to\ (?:check|verify)|let\ me\ know|feel\ free)\b      # an afterthought
    |(?:not|n't)\ (?:be\ )?(?:tell|say|know|determine|sure|think|believe)       # a refusal
    |\bI\ need\b
    |\b(?:wrong|incorrect|tempting)\ answer\b                        # a warning
    |\b(?:happens|occurs)\ (?:when|if)\b                             # a definition
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_STATEMENT = 400
_MOST_STATEMENTS = 20  # A reply that loops can hold thousands.


def own_words(reply: str) -> str:
    """The reply without reasoning blocks, or what follows the end of the model's turn."""
    text = next(filter(str.strip, _END_OF_TURN.split(reply)), "")
    text = re.split(rf"(?i)[<\[]/{_REASONING}[>\]]", text)[-1]
    return re.split(rf"(?i)[<\[]{_REASONING}[>\]]", text)[0]


def own_text(reply: str) -> str:
    """Those in plain text, without what the model takes back or a new problem that it runs into."""
    text = own_words(reply)
    if (record := records.parse(text)) and not _STATEMENT.search(text, text.rindex("}")):
        answer = records.answer_in(record)
        text = f"<answer>{answer}</answer>" if answer else ""
    text = numerals.plain_text(re.sub(r"\\n(?!eq?\b)", "\n", text))
    text = re.sub(r"(?<![*\d])(\d+)\*\*(?=\d)", r"\1^", text)  # Python's power is not emphasis.
    text = re.sub(r"(?<=\d) and a half\b", " 1/2", text)
    text = re.sub(r"\*\*+|__+|`", "", text)
    text = re.sub(r"(?<![\w*)])[*_]([^\s*_](?:[^\n*_]{0,80}[^\s*_])?)[*_](?![\w*])", r"\1", text)
    text = re.sub(r"\b([AaPp])\. ([Mm])\b", r"\1.\2", text)  # TabMWP's solutions write "P. M.".
    text = re.sub(r"\}\$?,? or \$?\\boxed\{", " or ", text)
    text = _before_run_on(formulas.simplified(numerals.join_groups(text))).partition("BECAUSE:")[0]
    return _RETRACTION.split(text)[-1].strip()


def _before_run_on(text: str) -> str:
    labelled = _NEW_TEXT_TO_LABEL.split(text)[0]
    if not re.search(r"[:!]\s*\Z", labelled) and not _INTRODUCTION.fullmatch(labelled):
        text = labelled if _LABEL.search(text, len(labelled)) else text
    heading = _NEW_PROBLEM.search(text)
    opening = text[: heading.start()] if heading else ""
    if heading and _INTRODUCTION.fullmatch(opening) and not statements(opening):
        # With no answer yet, it is our own problem that the model repeats.
        text = re.sub(r"(?s)\A.*?(?:Question|Problem|Q):[^\n]*(?:\nOptions:[^\n]*)?", "", text)
        heading = _NEW_PROBLEM.search(text)
    return text[: heading.start()] if heading else text


def claims(text: str) -> list[str]:
    """The sentences that might give an answer."""
    text = re.sub(r"(?m)^[# ]*\d\d?[.)] (?=[A-Z].*\n)", "", text)  # The numbers of a list.
    return [sentence for sentence in _sentences(text) if not _NOT_A_CLAIM.search(sentence)]


def statements(text: str, *, cut_off: bool = False) -> list[str]:
    """What follows each "the answer is" and the like, to the end of its sentence; the last first.

    A statement that the token limit may have cut short is left out.
    """
    found: list[tuple[int, str]] = []
    for match in list(_ENCLOSED.finditer(text))[-_MOST_STATEMENTS:]:
        if not (found and _is_supposed(_lead(text, match.start()))):
            found.append((match.end(), "".join(match.groups(""))))
    for marker in list(_STATEMENT.finditer(text))[-_MOST_STATEMENTS:]:
        rest = text[marker.end() : marker.end() + _LONGEST_STATEMENT].lstrip()
        first, *later = _sentences(rest) or [""]
        lead = _lead(text, marker.start())
        if _DISOWNED.search(lead) or (marker["label"] and _heads_a_working(rest)):
            continue
        is_answered = any(place < marker.start() for place, _ in found)
        if is_answered and _is_supposed(f"{lead}{marker[0]} {first}"):
            continue
        if marker[0] == "####" and not re.fullmatch(r"[^a-z]*\d\S*( [a-z ]+)?\.?", first):
            continue  # A Markdown heading.
        if later or not cut_off or re.search(r"\D\.$", first):
            found.append((marker.start(), first))
    return [statement for _, statement in sorted(found, reverse=True)]


def _lead(text: str, end: int) -> str:
    """The start of the sentence that reaches `end`."""
    return _SENTENCE_END.split(text[max(end - 200, 0) : end])[-1]


def _is_supposed(sentence: str) -> bool:
    is_conditional = "would" in sentence and _SUPPOSING.search(sentence)
    return bool(is_conditional or _MISTAKING.search(sentence))


def _heads_a_working(rest: str) -> bool:
    """Whether what follows a label such as "Answer:" is steps, and not yet the answer."""
    line, _, later = rest.partition("\n")
    is_long = len(line.split()) > 6 and not re.match(r"\(|[A-Z]\. ", line)
    is_step = "=" in line or _LIST_ITEM.match(line) or _OPENS_A_WORKING.match(line)
    return is_long or bool(later and is_step)


def _sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]
