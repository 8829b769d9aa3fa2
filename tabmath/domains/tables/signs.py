"""Signs that a tree does or does not fit its question, which `calibration` weighs.

A solver stores its weights under these names, so a renamed sign loses its weight.
"""

import collections
import math
import re
from collections.abc import Container

from tabmath.domains.solutions import Solution
from tabmath.domains.tables import (
    cues,
    filters,
    links,
    omissions,
    profiles,
    statement_signs,
    value_signs,
)
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.links import Link

_BY_ORDER = {"next", "previous", "after", "before", "first", "last", "order"}
_ONWARD = {"next", "after", "last", "largest"}
_LATER = re.compile("after|next|last|below|follow")
_LISTED = re.compile("list|above|below|top|bottom|chart|table")
# Signs are cut off or scaled by these, so that their sizes stay near 1.
_MOST_UNKNOWN, _MOST_NAMES, _MOST_ROWS, _LONGEST_COUNT = 3, 2, 100, 50
_USUAL_COLUMNS, _USUAL_SIZE = 4, 4
# Words that hardly ever come without one of these operators.
_TELLING = {
    r"average|\bmean\b": {"mean", "meanby", "rowmeans", "/"},
    r"differen[tc]e|how (many|much) (more|less|fewer)": {"-", "gap", "since", "range", "spread"},
    r"\b(after|next|below)\b": {"next", "after", "previous", "where>", "where<"},
    r"\b(before|previous|above)\b": {"previous", "before", "next", "where<", "where>"},
    r"\bsame\b": {"same", "equal", "=", "where="},
    r"\bnot\b|n't|other than|besides|except": {"except", "blank", "where<", "where<=", "where>="},
    r"consecutive|in a row": {"streak"},
    r"percent": {"percent", "growth", "drop", "raised", "lowered"},
    r"\bmost\b|\w{3}est\b": {"largest", "smallest", "max", "min", "commonest", "rarest", "top"},
    r"\bfirst\b": {"first", "order", "smallest", "min", "where="},
    r"\blast\b": {"last", "order", "largest", "max"},
}


class Judge:
    """Of one example's trees. `known` are the solver's words."""

    def __init__(self, example: TableExample, known: Container[str]) -> None:
        self.example, self.reading = example, example.reading
        self.text = example.problem.question.lower()
        self.telling = [names for words, names in _TELLING.items() if re.search(words, self.text)]
        self.unmatched = omissions.unmatched(self.reading)
        self.doubts = {
            "unknown words": min(len(omissions.unknown_words(self.reading, known)), _MOST_UNKNOWN),
            "unmatched words": math.log1p(len(self.unmatched)),
            "unmatched names": min(len(omissions.unknown_names(self.reading)), _MOST_NAMES),
        }

    def of_question(self) -> dict[str, float]:
        grid = self.reading.grid
        loose = sum(bool(line.numbers and line.numbers.loose) for line in grid.columns)
        return self.doubts | {
            "any": 1,
            f"asks {value_signs.asking_words(self.text)}": 1,
            "rows": math.log10(min(grid.height, _MOST_ROWS)),
            "columns": math.log(len(grid.columns) / _USUAL_COLUMNS),
            "loose columns": math.log1p(loose),
            "statement": bool(grid.header_line.numbers),
            "two rows": grid.height <= 2,
            "sections": grid.sections is not None,
        }

    def of_tree(self, solution: Solution) -> dict[str, float]:
        root = self.example.tracer.run(self.example.items(solution.tree))
        names = {n for n, token in self.example.language.tokens.items() if token in solution.tree}
        used = self.example.links_in(solution.tree)
        signs = self._of_links(used) | {
            "uncued": len(cues.missing(self.text, names)),
            "unheeded": sum(not names & wanted for wanted in self.telling),
            "size": len(solution.tree) / _USUAL_SIZE,
        }
        if root.name in ("count", "distinct"):  # People miscount, and so do answer keys.
            signs["long count"] = math.log1p(min(root.result.value, _LONGEST_COUNT))
        elif isinstance(solution.value, str):
            signs["long text"] = math.log(max(len(solution.value.split()), 1))
        found = [
            *(f"has {name}" for name in sorted(names)),
            *value_signs.of_answer(self.reading, self.text, solution, root),
            *self._of_order(names),
            *statement_signs.of(self.reading, self.text, root, used),
            *(name for name, said in self.example.faults.lacks.doubts(used).items() if said),
            *(name for node in root.branches() for name in value_signs.of_step(node)),
        ]
        return {name: size for name, size in (signs | dict.fromkeys(found, 1)).items() if size}

    def _of_order(self, names: set[str]) -> list[str]:
        """Where the newest row comes first, "before" may mean below."""
        trend = profiles.time_trend(self.reading.grid)
        if not names & _BY_ORDER or trend in ("rises", "counts up"):
            return []
        goes_on, says_on = bool(names & _ONWARD), bool(_LATER.search(self.text))
        way = "of the list" if _LISTED.search(self.text) else "of time"
        agrees = "with" if goes_on == says_on else "against"
        return [f"{agrees} the words {way}, where time is {trend or 'absent'}"]

    def _of_links(self, used: list[Link]) -> dict[str, float]:
        signs = collections.defaultdict[str, float](float)
        for link in omissions.left_out(self.reading, used):
            is_year = link.role == links.NUMBER and filters.is_year(link.leaf.value)
            kind = "year" if is_year else link.kind or link.role
            signs[f"partial {kind} left out" if link.score < 1 else f"{kind} left out"] += (
                link.score
            )
        for link in used:
            signs[f"{link.kind or link.role} used"] += 1
            signs[f"weak {link.role}"] += 1 - link.score
            rival = f"rival {link.role}"
            signs[rival] = max(signs[rival], bool(omissions.rivals(self.reading, link)))
            if link.role == links.CELL and 0 < link.score < 1:  # Pineapple juice, for Lime juice.
                signs["other first word"] += link.positions[0] - 1 in self.unmatched
        signs["guessed column"] = len(omissions.guessed_columns(self.reading, used))
        # A word that matches nothing is worse where the tree lacks what it might have named.
        gaps = {
            "no row named": all(link.role == links.COLUMN for link in used),
            "no column named": not any(x.role == links.COLUMN and x.matches for x in used),
            "guessed column": bool(signs["guessed column"]),
        }
        for gap, is_there in gaps.items():
            signs |= {f"{gap}, {doubt}": is_there * size for doubt, size in self.doubts.items()}
        return dict(signs)
