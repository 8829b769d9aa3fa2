import dataclasses

import pytest

from tabmath import Problem, promptpg

EXAMPLE = Problem(
    "How many?", "3", "a | 1\nb | 2", "Counts", unit="cats", solution="Add.\n1 + 2 = 3."
)
PROBLEM = Problem("Odd?", "yes", "c | 5", choices=["yes", "no"], solution="5 is odd.")
T = "Table: [TITLE]: Counts\na | 1\nb | 2\n", "Table: c | 5\n"
Q = "Question: How many? (Unit: cats)\n", "Question: Odd?\nOptions: (A) yes (B) no\n"
S = "Solution: Add.\\n1 + 2 = 3.\n", "Solution: 5 is odd.\n"
PAPERS = sorted(set(promptpg.FORMATS) - {"TQ-P", "plain"})
OUTPUTS = {
    "A": "The answer is 3.",
    "AS": "The answer is 3. BECAUSE: Add.\\n1 + 2 = 3.",
    "SA": "Add.\\n1 + 2 = 3. The answer is 3.",
}


@pytest.mark.parametrize("prompt_format", PAPERS)
def test_every_format(prompt_format):
    inputs, outputs = prompt_format.split("-")
    shown, asked = ("".join({"T": T, "Q": Q, "S": S}[p][i] for p in inputs) for i in (0, 1))
    expected = f"{shown}Answer: {OUTPUTS[outputs]}\n\n{asked}Answer:"
    assert promptpg.build_prompt([EXAMPLE], PROBLEM, prompt_format) == expected


def test_there_are_twelve_formats():
    assert len(PAPERS) == 12
    with pytest.raises(ValueError, match="TQ-SA"):
        promptpg.build_prompt([], PROBLEM, "QA")


def test_no_table_no_line():
    assert promptpg.build_prompt([], Problem("Why?")) == "Question: Why?\nAnswer:"


def test_a_missing_solution_is_named():
    with pytest.raises(ValueError, match="no worked solution"):
        promptpg.build_prompt([dataclasses.replace(EXAMPLE, solution=None)], PROBLEM)
