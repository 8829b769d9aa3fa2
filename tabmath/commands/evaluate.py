"""Score trained runs (--ckpt), each of --strategy, or existing --results files.

With --model_config alone, score that T5 or BART. With --engine, a solver asks it when unsure.
"""

from tabmath import caches, evaluation, formats, shipped
from tabmath.commands import evaluate_selectors, flags, prompting, runs
from tabmath.commands.flags import Flags
from tabmath.data import splits
from tabmath.evaluation import strategies
from tabmath.seq2seq.settings import BEAM_SIZE, MAX_TOKENS


def define_flags() -> Flags:
    values, known = flags.of_run("tabmwp"), ", ".join([*strategies.NAMES, "manual", "guess"])
    values.add("ckpt", list, None, "Run folders of one kind. Other flags default to the first's.")
    values.add("strategy", list, None, f"Ways that need no training: {known}.")
    values.add("zero_shot_cot", bool, False, "Ask for the steps, and then for the answer.")
    values.add("likelihood", bool, False, "Score the gold replies' likelihood, not accuracy.")
    values.add("shot_pids", list, None, "For --strategy=manual: the examples' ids, in order.")
    values.add("results", list, None, "Result files, ours or PromptPG's authors', or run folders.")
    values.add("beam_size", int, 5, "Trees that a solver's beam search keeps.")
    values.add("ranking", str, None, "Score the likeliest tree, not value.", choices=["trees"])
    values.add("synthetic_pool", bool, False, "With a solver and --engine: show no set's examples.")
    prompting.add_flags(values, "20, or the whole split for nearest.")
    return values


def main(values: Flags) -> None:
    if values.shot_pids and not values.strategy:
        values.strategy = ["manual"]
    if not (values.strategy or values.ckpt) and (values.zero_shot_cot or not values.shot_number):
        values.strategy = ["random"]
    named = values.ckpt or values.strategy
    pretrained = values.gives("model_config") and not (named or values.results)
    if bool(named or pretrained) == bool(values.results):
        raise ValueError("Give --ckpt, --strategy or both; or --model_config; or --results.")
    values.ckpt = values.ckpt and list(map(shipped.run_folder, values.ckpt))
    held = set(map(formats.trained_file, values.ckpt or ()))
    solvers, models = formats.SOLVER_FILE in held, pretrained or formats.SEQ2SEQ_FILE in held
    if (values.strategy or values.likelihood) and (solvers or models or values.results):
        raise ValueError("--strategy and --likelihood go only with each other and with selectors.")
    if values.encoder_url and (solvers or models or values.results):
        raise ValueError("--encoder_url goes only with selectors and strategies.")
    if prompting.names_task(values) and (solvers or models or values.results):
        raise ValueError(
            "--system_prompt, --template and --reward are for selectors and strategies."
        )
    if values.ranking and not solvers:
        raise ValueError("--ranking needs a tree solver's folder as --ckpt.")
    if values.results:
        _recorded(values)
    else:
        (_solvers if solvers else _models if models else evaluate_selectors.main)(values)


def _recorded(values: Flags) -> None:
    if values.test_file or values.data_file:
        raise ValueError("--results takes no --test_file or --data_file.")
    if prompting.names_server(values):
        raise ValueError("--results calls no model, so it takes no --base_url or --api_key_env.")
    source = values.fill(splits.Source)
    first = values.test_number if values.test_number > 0 else None
    report = evaluation.rescore(values.results, source.test, first)
    contents = caches.digest(report.details["tables"])[:16]
    with runs.folder_for(values, "evaluate", source, contents=contents) as folder:
        runs.finish(folder, "Accuracy by the recorded verdicts and by ours", report, {})


def _solvers(values: Flags) -> None:
    from tabmath.evaluation import asking_pools, solvers  # --help should not wait for JAX.

    asks = prompting.asks_when_unsure(values)
    if values.dry_run or (asks and values.ckpt[1:]):
        raise ValueError("A tree solver takes no --dry_run, and with --engine is scored alone.")
    runs.set_up_jax(values)
    loaded, is_named = solvers.load(values.ckpt, bool(values.ranking)), runs.names_problems(values)
    values.default_to(beam_size=next(iter(loaded.values())).beam_size)
    earlier = runs.inherit_flags(values, values.ckpt[0], ["data_root", "beam_size"], ["test_file"])
    if "data_file" in earlier and not (is_named or values.test_file):
        raise ValueError(f"{values.ckpt[0]} has no test part; give --test_file or --dataset.")
    source = values.fill(splits.Source)
    test = solvers.problems_for(loaded, source, values.test_number)
    inputs, title = solvers.digests(loaded, test), f"Tree solving on {source.test_title}"
    if not asks:
        with runs.folder_for(values, "evaluate", source, **inputs) as folder:
            report = solvers.report(loaded, test, values.beam_size, source)
            runs.finish(folder, title, report, values.settings())
        return
    (solver,), pool = loaded.values(), asking_pools.of_source(source, test, values.synthetic_pool)
    with prompting.open_client(values) as client:
        asker = evaluation.Asker(solver, client, values.fill(evaluation.AskSettings), pool)
        with runs.folder_for(values, "evaluate", source, **inputs, **asker.inputs) as folder:
            report = evaluation.score_asking(asker, test, values.beam_size)
            runs.finish(folder, f"{title}, with {values.engine}", report, values.settings())


def _models(values: Flags) -> None:
    from tabmath.seq2seq import Model
    from tabmath.training import checkpoints

    has_engine = values.engine != values["engine"].default
    if prompting.names_server(values) or values.dry_run or has_engine:
        raise ValueError("A T5 or a BART runs here; drop --engine, --base_url and --dry_run.")
    runs.set_up_jax(values)
    values.default_to(beam_size=BEAM_SIZE, max_tokens=MAX_TOKENS)
    for run in values.ckpt or ():
        runs.inherit_flags(values, run, ["beam_size", "max_tokens"], ["data_file", "test_file"])
    source = values.fill(splits.Source)
    test = source.first("test", source.test(), values.test_number)
    models = {run: Model.load(run) for run in values.ckpt or ()}
    for model in models.values():
        source.check_unseen(test, model.trained_on)
    if values.model_config != values["model_config"].default or not models:
        models[values.model_config] = Model.pretrained(values.model_config, values.cache_dir)
    weights = checkpoints.digest([model.params for model in models.values()])
    inputs = {"problems": splits.digest(test), "model": weights}
    limits = values.beam_size, values.max_tokens
    with runs.folder_for(values, "evaluate", source, **inputs) as folder:
        scored = [evaluation.score_model(m, test, *limits, name) for name, m in models.items()]
        title = f"{', '.join(models)} on {source.test_title}"
        runs.finish(folder, title, evaluation.compare(scored), values.settings())
