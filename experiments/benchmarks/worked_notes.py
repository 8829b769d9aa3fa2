"""The function that a GSM8K solution's notes, such as <<9*2=18>>, compose to.

They only check the search's design. The library drops them as it reads the file.
"""

import re

from tabmath import equations


def composed(example, solution):
    """None if the notes do not come to the answer."""
    given = {slot.value for slot in example.reading.slots}
    results, unused, last = {}, set(), None

    def written_out(item):
        # A number that is both given and an earlier result is that result, the first time.
        if item in unused or (item in results and item not in given):
            unused.discard(item)
            return results[item]
        return (item,)

    for note in re.findall(r"<<([^<>=]*)=[^<>]*>>", solution):
        try:
            step = equations.parse(note)
        except ValueError:
            return None
        last = tuple(part for item in step for part in written_out(item))
        if len(step) > 1:
            results[equations.value(last)] = last
            unused.add(equations.value(last))
    return last if last and len(last) > 1 and example.is_answer(equations.value(last)) else None


def is_same(example, notes, tree):
    """Shares are held fixed, since notes write half as / 2 and 20% as 20 * .01."""
    slots = example.reading.slots
    shares = [slot.value for slot in slots if re.search("[%/]", slot.text)]
    fixed = {1, *(x for v in shares for x in (v, 100 * v, v.numerator, v.denominator))}
    variables = {slot.value for slot in slots} - fixed
    return equations.same_function(notes, example.expression(tree), variables)
