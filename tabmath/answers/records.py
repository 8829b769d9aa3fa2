"""Replies in JSON, as models give when they are asked for a label or a field."""

import json
import re
from typing import Any

_ANSWER_KEY = re.compile(r"(?i)(final|correct|predicted)?[ _]?(answer|result|output|prediction)")
LABEL_NAMES = "label|category|class|classification|intent|sentiment|topic|queue|type|tag|verdict"
_LABEL_KEY = re.compile(rf"(?i)(\w+[ _])?({LABEL_NAMES})")
_ASIDE_KEY = re.compile(
    r"(?i).*(reason|explan|rationale|thought|step|confidence|score|unit|currency|note|error"
    r"|reject|wrong|incorrect|not_|other|alternative).*"
)
_WRAPPED = re.compile(r'(?s)(?:[^{}\[\]]*\s)??`*(?:json)?\s*(\{\s*".*\})[^{}]*')


def parse(text: str) -> dict[str, Any] | None:
    """The JSON object that the text holds, perhaps in a code fence. Numbers stay as written."""
    found = _WRAPPED.fullmatch(text.strip()) if '"' in text else None
    try:
        return json.loads(found[1], parse_float=str, parse_int=str) if found else None
    except (ValueError, RecursionError):
        return None


def answer_in(record: dict[str, Any]) -> str:
    """The field that is named as the answer, or else the only one. Empty if there are several."""
    fields = {key: value for key, value in record.items() if not _ASIDE_KEY.fullmatch(key)}
    if record.keys() in ({"score"}, {"steps"}):
        fields = record
    named = (
        [value for key, value in fields.items() if re.fullmatch(pattern, key)]
        for pattern in (_ANSWER_KEY, "(?i)label", _LABEL_KEY)
    )
    match next(filter(None, named), list(fields.values())):
        case [dict(inner)]:
            return answer_in(inner)
        case [str(value)] | [[str(value)]]:
            return value
        case [bool(value)]:
            return json.dumps(value)
    return ""
