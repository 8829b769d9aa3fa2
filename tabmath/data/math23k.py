"""Math23K's files (Wang et al., 2017; no licence stated)."""

import collections
import json
import re
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tabmath.data import files
from tabmath.problems import Problem

DIVISIONS = (*files.FOLDS, "standard")
_MWPGEN = f"{files.GITHUB}/qinzhuowu/MWPGen/fe46d3c145480e5eb7b35b78baa7ae19c6e5e16b"
_GRAPH2TREE = f"{files.GITHUB}/2003pro/Graph2Tree/05b48a1608b1ad8cd7a7246910d0ebfad63ff051"


def urls(division: str) -> dict[str, str]:
    parts = ("valid", "test") if division == "standard" else ()
    ids = {part: f"{_GRAPH2TREE}/math23k/data/{part}23k_processed.json" for part in parts}
    return {"problems": f"{_MWPGEN}/data/Math_23K.zip", **ids}


def find(data_root: str | Path, division: str) -> dict[str, Path]:
    paths = {"problems": files.find(data_root, "math23k", "Math_23K.zip", "Math_23K.json")}
    for part in urls(division).keys() - paths.keys():
        names = ("standard_split.json", f"{part}23k_processed.json")
        paths[part] = files.find(data_root, "math23k", *names)
    return paths


def read_division(paths: Mapping[str, Path], division: str) -> dict[str, list[Problem]]:
    """Folds are fifths in file order, as in the GTS and LBF code; the last takes the remainder."""
    problems = read(paths["problems"])
    if division == "standard":
        ids = {part: _read_ids(paths[part], part) for part in ("valid", "test")}
        ids["train"] = {str(problem.pid) for problem in problems} - ids["valid"] - ids["test"]
        return {part: [p for p in problems if p.pid in ids[part]] for part in files.PARTS}
    size, number = len(problems) // 5, files.FOLDS.index(division)
    start, end = number * size, len(problems) if number == 4 else (number + 1) * size
    return files.hold_out(problems[:start] + problems[end:]) | {"test": problems[start:end]}


def read(path: Path) -> list[Problem]:
    """JSON objects, one after another or in an array, zipped or not."""
    try:
        if zipfile.is_zipfile(path):
            contents = zipfile.Path(path, "Math_23K.json").read_bytes()
        else:
            contents = path.read_bytes()
        records = _json_objects(contents.decode("utf-8-sig"))
    except (ValueError, OSError, KeyError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} is not Math23K's JSON, or a zip file of it: {error}") from error
    problems = []
    for number, record in enumerate(records, 1):
        try:
            question, answer, pid = (record[key] for key in ("original_text", "ans", "id"))
            problems.append(
                Problem(question, answer, equation=record.get("equation"), pid=str(pid))
            )
        except (KeyError, TypeError):
            raise ValueError(f"{path}, object {number}: needs id, original_text and ans.") from None
        except ValueError as error:
            raise ValueError(f"{path}, object {number}: {error}") from error
    counts = collections.Counter(problem.pid for problem in problems)
    if repeated := [pid for pid, count in counts.items() if count > 1]:
        raise ValueError(f"{path} has more than one problem with the id {repeated[0]}.")
    return problems


def _json_objects(text: str) -> list[Any]:
    decoder, start = json.JSONDecoder(), re.compile(r"\S")
    records, end = [], 0
    while found := start.search(text, end):
        record, end = decoder.raw_decode(text, found.start())
        records += record if isinstance(record, list) else [record]
    return records


def _read_ids(path: Path, part: str) -> set[str]:
    """From lists of ids by part, or from Graph2Tree's file of that part's problems."""
    try:
        contents = json.loads(path.read_bytes())
        ids = contents[part] if isinstance(contents, dict) else [row["id"] for row in contents]
        return set(map(str, ids))
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} does not list the ids of the {part} part: {error!r}") from error
