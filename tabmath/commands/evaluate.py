"""Score trained runs (--ckpt), each of --strategy, or existing --results files.

With --model_config alone, score that pretrained T5 or BART.
"""

from pathlib import Path

from tabmath import formats
from tabmath.commands import flags

_STRATEGIES = (*flags.DRAWN_STRATEGIES, "manual", "guess")


def define_flags() -> flags.Flags:
    values = flags.Flags()
    values.add("ckpt", list, None, "Run folders of one kind. Other flags default to the first's.")
    values.add("strategy", list, None, f"Ways that need no training: {', '.join(_STRATEGIES)}.")
    values.add("zero_shot_cot", bool, False, "Ask for the steps, and then for the answer.")
    values.add("likelihood", bool, False, "Score the gold replies' likelihood, not accuracy.")
    values.add(
        "shot_pids", list, None, "For --strategy=manual: the examples' ids, in prompt order."
    )
    values.add(
        "results", list, None, "Result files, ours or the PromptPG authors', or run folders."
    )
    flags.add_data_flags(values, dataset="tabmwp")
    flags.add_run_flags(values, test_number=-1)
    flags.add_prompt_flags(values, "20, or the whole split for nearest.")
    flags.add_encoder_flag(values)
    flags.add_model_flags(values)
    flags.add_beam_flag(values)
    flags.add_file_flags(values)
    values.add("ranking", ("trees",), None, "Score a solver's most probable tree, not its value.")
    return values


def _trained_file(run: str) -> str:
    """Its name says what kind of run this is."""
    if not Path(run).expanduser().is_dir():
        raise ValueError(f"There is no folder {run}, which --ckpt names.")
    for name in (formats.SOLVER_FILE, formats.SEQ2SEQ_FILE, formats.SELECTOR_FILE):
        if (Path(run).expanduser() / name).exists():
            return name
    raise ValueError(
        f"{run} holds no trained selector, solver or model. If its training was stopped early, "
        "the same command resumes it."
    )


def main(values: flags.Flags) -> None:
    if values.shot_pids and not values.strategy:
        values.strategy = ["manual"]
    if not (values.strategy or values.ckpt) and (values.zero_shot_cot or not values.shot_number):
        values.strategy = ["random"]
    flags.check_strategies(values, _STRATEGIES)
    pretrained = values["model_config"].present and not (
        values.ckpt or values.strategy or values.results
    )
    if bool(values.ckpt or values.strategy or pretrained) == bool(values.results):
        raise ValueError("Give --ckpt, --strategy or both; or --model_config; or --results.")
    held = set(map(_trained_file, values.ckpt or ()))
    solvers, seq2seq = formats.SOLVER_FILE in held, pretrained or formats.SEQ2SEQ_FILE in held
    if (values.strategy or values.likelihood) and (solvers or seq2seq or values.results):
        raise ValueError("--strategy and --likelihood go only with each other and with selectors.")
    if values.ranking and not solvers:
        raise ValueError("--ranking needs a tree solver's folder as --ckpt.")
    if values.results and (values.test_file or values.data_file):
        raise ValueError("--results takes no --test_file or --data_file.")
    # Imported here so that --help and a wrong flag answer at once.
    if values.results:
        from tabmath.commands.evaluate_results import evaluate
    elif solvers:
        from tabmath.commands.solving import evaluate
    elif seq2seq:
        from tabmath.commands.answering import evaluate
    else:
        from tabmath.commands.evaluate_prompts import evaluate
    evaluate(values)
