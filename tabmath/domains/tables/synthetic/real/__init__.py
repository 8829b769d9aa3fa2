"""Synthetic questions, with their trees, about the tables of real problems.

A language model wrote the rules. lists.txt asks about any table, and statements.txt about
financial ones.
"""

import collections
import itertools
import random
from collections.abc import Sequence

from tabmath import progress
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.language import Language
from tabmath.domains.tables.synthetic import grammar
from tabmath.domains.tables.synthetic.real import fields, trees
from tabmath.domains.tables.synthetic.real.blanks import Blanks
from tabmath.domains.tables.synthetic.real.fields import Table
from tabmath.domains.tables.synthetic.real.lists import ListBlanks
from tabmath.domains.tables.synthetic.real.statements import StatementBlanks
from tabmath.domains.tables.synthetic.variables import Unsuited
from tabmath.problems import Problem

_FINANCIAL = 0.3  # The share of questions, however few such tables there are.
_AT_HAND = 12  # Enough that some table suits a rule, and few enough that all stay in the caches.
_QUESTIONS_A_TABLE = range(3, 31)
_RULES, _DRAFTS = 5, 4  # How many of a kind's are tried.
_PATIENCE = 200


class _Asker:
    """Asks about a few tables at a time, by one file of rules."""

    def __init__(
        self, draw: random.Random, blanks: type[Blanks], tables: list[Table], count: float
    ) -> None:
        self.draw, self.blanks = draw, blanks
        self.coming = itertools.cycle(draw.sample(tables, len(tables)))
        first = itertools.islice(self.coming, min(_AT_HAND, len(tables)))
        self.at_hand = collections.deque(first, _AT_HAND)
        even = int(count / len(tables))
        self.stay = min(max(even, _QUESTIONS_A_TABLE[0]), _QUESTIONS_A_TABLE[-1])
        self.asked = 0

    def ask(self, language: Language) -> TableExample | None:
        """None if the tables suit no kind of question."""
        rules = grammar.rules(self.blanks.FILE)
        for _ in range(_PATIENCE):
            self.asked += 1
            if self.asked % self.stay == 0:
                self.at_hand.append(next(self.coming))
            kind = self.draw.choice(rules["QUESTION"]).text
            drafts = filter(None, map(self._draft, self.draw.choices(rules[kind], k=_RULES)))
            for problem, tree in itertools.islice(drafts, _DRAFTS):
                if example := trees.example(problem, tree, language, kind == "LIST"):
                    return example
        return None

    def _draft(self, rule: grammar.Rule) -> tuple[Problem, list[trees.Item]] | None:
        for table in self.draw.sample(self.at_hand, len(self.at_hand)):
            blanks = self.blanks(self.draw, table)
            try:
                text, tree = grammar.expand(blanks, rule, {}, blanks.FILE)
            except Unsuited:
                continue
            question = grammar.tidied(blanks.finished(text))
            return Problem(question, None, table.text, table.title, pid="synthetic"), tree
        return None


def generate(
    count: int, language: Language, problems: Sequence[Problem], seed: int = 0
) -> list[TableExample]:
    """Each has its tree. There are fewer only if nothing can be asked of the problems' tables."""
    draw, examples = random.Random(seed), list[TableExample]()
    titles = {problem.table: problem.table_title for problem in problems if problem.table}
    tables = [table for each in titles.items() if (table := fields.read(*each))]
    statements = [table for table in tables if StatementBlanks.suits(table)]
    lists = [table for table in tables if not table.is_accounts] or tables
    kinds = (StatementBlanks, statements, _FINANCIAL), (ListBlanks, lists, 1 - _FINANCIAL)
    shares = {
        _Asker(draw, blanks, own, count * share): share for blanks, own, share in kinds if own
    }
    with progress.bar(total=count, desc="Sampling", unit="problem", delay=2) as bar:
        while shares and len(examples) < count:
            [asker] = draw.choices(list(shares), list(shares.values()))
            if example := asker.ask(language):
                examples.append(example)
                bar.update()
            else:
                del shares[asker]
    return examples
