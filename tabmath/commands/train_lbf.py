"""Train a tree solver from final answers alone, or by a method of the LBF paper; then score it.

With no flags, it learns from the answers of Math23K's fold1. Problems may have tables.
"""

from typing import Any

from tabmath import domains, lbf
from tabmath.commands import flags, runs
from tabmath.data import splits
from tabmath.lbf.settings import TrainSettings, domain_settings
from tabmath.problems import Problem, fingerprints

_FINE_TUNING_LR = 1e-3
_LEAST_STEPS, _MOST_EPOCHS, _SMALLEST_BATCH = 1000, 60, 16
_EPOCHS_IF_LARGE = 4  # A solver with a large encoder learns in few, and each is slow.


def define_flags() -> flags.Flags:
    values = flags.of_run("math23k")
    values.add_settings(TrainSettings)
    values.add_settings(splits.More)
    values.add("ckpt", str, None, "A solver to start from. pt_gts_lbf needs a supervised one.")
    values.add("train_number", int, -1, "Train on the first this many; -1 for all.")
    values.add("synthetic_number", int, 0, "Synthetic English problems to add.", lower_bound=0)
    values.add("story_number", int, 0, "English stories to add, with their trees.", lower_bound=0)
    flags.add_training_flags(values)
    return values


def main(values: flags.Flags) -> None:
    # Imported here so that --help and a wrong flag answer at once.
    from tabmath.evaluation import solvers
    from tabmath.lbf import initialization, usable

    runs.set_up_jax(values)
    start = lbf.Solver.load(values.ckpt) if values.ckpt else None
    source = values.fill(splits.Source)
    train, tuning, test = source.train_tuning_and_test()
    train = source.first("train", train, values.train_number)
    train, tuning = values.fill(splits.More).added(source, train, tuning)
    test = source.first("test", test, values.test_number)
    if start:
        values.default_to(**start.settings, lr=_FINE_TUNING_LR, beam_size=start.beam_size)
    else:
        values.default_to(**domain_settings(domains.for_problems(train).name))
        values.default_to(constants=values.fill(TrainSettings).domain_type.constants_for(train))
    size = len(train) * values.visits + values.synthetic_number + values.story_number
    values.default_to(**_schedule(values, size, start))
    settings = values.fill(TrainSettings)
    initialization.check(settings, start)
    values.default_to(**vars(settings))  # So that the run records them.
    domain = start.domain if start else settings.make_domain()
    if values.story_number and domain.name != "arithmetic":
        raise ValueError("--story_number is for plain problems; for tables, --synthetic_number.")
    train += domain.synthetic_problems(values.synthetic_number)
    usable.check_any(domain, test, source.name_of("test"))
    if values.test_file or not values.data_file:
        source.check_unseen(test, {*fingerprints(train), *(start.trained_on if start else ())})
    problems = splits.digest(train + tuning + test)
    with runs.folder_for(values, "train_lbf", source, problems=problems) as folder:
        made = domain.synthetic_examples(values.synthetic_number, train)
        made += _stories(values, domain, train)
        given = train, tuning, settings, folder.path, start, values.cache_dir, made
        with runs.tracker(values, folder) as on_step:
            solver = lbf.train(*given, on_step=on_step)
        scoring = {solver.name: solver}, test, values.beam_size, source
        report = solvers.report(*scoring, train, folder.path)
        runs.finish(folder, f"Tree solving on {source.test_title}", report, values.settings())


def _schedule(values: flags.Flags, size: int, start: "lbf.Solver | None") -> dict[str, int]:
    """Enough steps for `size` problems. A run that has begun keeps its own."""
    if stored := runs.stored_settings(values):
        return {name: stored[name] for name in ("epochs", "batch_size") if name in stored}
    epochs, batch_size = values.epochs, values.batch_size
    if start and not values.gives("epochs", "batch_size"):
        # A trained solver gains as much from smaller batches as from more epochs, which cost more.
        while batch_size > _SMALLEST_BATCH and size * epochs < _LEAST_STEPS * batch_size:
            batch_size //= 2
    else:
        epochs = max(min(_LEAST_STEPS * batch_size // size, _MOST_EPOCHS), epochs)
    is_large = start and start.model.pretrained and start.model.pretrained.is_large
    return {"epochs": _EPOCHS_IF_LARGE if is_large else epochs, "batch_size": batch_size}


def _stories(
    values: flags.Flags, domain: domains.Domain, train: list[Problem]
) -> list[domains.Example]:
    if not values.story_number:
        return []
    from tabmath.domains.arithmetic import synthetic
    from tabmath.lbf import usable

    read = (usable.read(domain, problem) for problem in train)
    real: list[Any] = [each for each in read if not isinstance(each, str)]
    trees = domain.search(real, values.buffer_size, values.cache_dir)
    searched = zip(real, trees, strict=True)
    return [*synthetic.generate(values.story_number, domain.constants, searched)]
