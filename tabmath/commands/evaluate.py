"""Score a selector or tree solvers (--ckpt), a fixed --strategy, or existing --results files."""

from pathlib import Path

from tabmath import formats
from tabmath.commands import flags


def define_flags() -> flags.Flags:
    values = flags.Flags()
    values.add(
        "ckpt", list, None, "A run folder, or several solvers'. Other flags default to the first's."
    )
    values.add("strategy", ("random", "manual"), None, "How to pick examples with no training.")
    values.add(
        "shot_pids", list, None, "For --strategy=manual: the examples' ids, in prompt order."
    )
    values.add(
        "results", list, None, "Result files, ours or the PromptPG authors', or run folders."
    )
    flags.add_data_flags(values, dataset="tabmwp")
    flags.add_run_flags(values, test_number=-1)
    flags.add_prompt_flags(values, cand_number=20)
    flags.add_model_flags(values)
    flags.add_beam_flag(values)
    flags.add_test_file_flag(values)
    values.add("ranking", ("trees",), None, "Score a solver's most probable tree, not its value.")
    return values


def main(values: flags.Flags) -> None:
    if values.shot_pids and not values.strategy:
        values.strategy = "manual"
    if sum(map(bool, (values.ckpt, values.strategy, values.results))) != 1:
        raise ValueError("Give exactly one of --ckpt, --strategy and --results.")
    folders = (Path(run).expanduser() for run in values.ckpt or ())
    solvers = any((folder / formats.SOLVER_FILE).exists() for folder in folders)
    if (values.test_file or values.ranking) and not solvers:
        raise ValueError("--test_file and --ranking need a tree solver's folder as --ckpt.")
    # Imported here so that --help and a wrong flag answer at once.
    if values.results:
        from tabmath.commands.evaluate_results import evaluate
    elif solvers:
        from tabmath.commands.solving import evaluate
    else:
        from tabmath.commands.evaluate_prompts import evaluate
    evaluate(values)
