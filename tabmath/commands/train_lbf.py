"""Train a GTS tree solver by one of the methods of Learning by Fixing, then score it.

With no flags, LBF learns from the answers of Math23K's fold1, with a narrow network.
"""

from tabmath import data
from tabmath.commands import flags
from tabmath.lbf.settings import METHODS, SCHEDULES, TrainSettings

_PURPOSES = {
    "min_count": "Words seen fewer times than this are unknown.",
    "embedding_size": "Width of a word's embedding.",
    "hidden_size": "Width of the GRU and the decoder.",
    "epochs": "Passes over the training problems.",
    "batch_size": "Problems in a step.",
    "lr": "Adam's highest learning rate.",
    "dropout": "The share of values that training drops.",
    "weight_decay": "Added to the gradient, times each weight.",
    "fix_steps": "The m of m-FIX.",
    "buffer_size": "Trees remembered for each problem.",
}


def define_flags() -> flags.Flags:
    values, default = flags.Flags(), TrainSettings()
    flags.add_data_flags(values, dataset="math23k")
    flags.add_run_flags(values, test_number=-1)
    flags.add_beam_flag(values)
    values.add("method", METHODS, default.method, "How to learn.")
    values.add("ckpt", str, None, "A solver to start from. pt_gts_lbf needs a supervised one.")
    values.add("train_number", int, -1, "Train on the first this many; -1 for all.")
    values.add("constants", list, list(default.constants), "Numbers that any tree may use.")
    values.add(
        "schedule", SCHEDULES, default.schedule, "The rate halves every 20 epochs, or falls to 0."
    )
    for name, purpose in _PURPOSES.items():
        values.add(name, type(getattr(default, name)), getattr(default, name), purpose)
    return values


def main(values: flags.Flags) -> None:
    # Imported here so that --help and a wrong flag answer at once.
    from tabmath import lbf
    from tabmath.commands import runs, solving
    from tabmath.lbf import loop
    from tabmath.lbf.solver import fingerprints
    from tabmath.training import process

    process.keep_freed_memory()
    process.keep_compiled_steps(values.cache_dir)
    start = lbf.Solver.load(values.ckpt) if values.ckpt else None
    for name, value in start.settings.items() if start else ():
        if not values[name].present:
            setattr(values, name, list(value) if name == "constants" else value)
    settings = values.fill(TrainSettings)
    loop.check_start(settings, start)

    tuning_split = _fill_in_splits(values)
    train, test = runs.load_first(values, "train"), runs.load_first(values, "test")
    tuning = data.load(values.dataset, tuning_split, values.data_root, values.cache_dir)
    seen = set(fingerprints(train)).union(start.trained_on if start else ())
    solving.check_unseen(values.test_split, test, seen)
    inputs = {"problems": runs.fingerprint(train + tuning + test)}
    with runs.folder_for(values, "train_lbf", **inputs) as folder:
        solver = lbf.train(train, tuning, settings, folder.path, start)
        solving.score(values, folder, {solver.name: solver}, test, train)


def _fill_in_splits(values: flags.Flags) -> str:
    """Naming one part of a fold is enough. Returns the part for tuning."""
    dataset = data.DATASETS[values.dataset]
    if not dataset.divided:
        known = ", ".join(name for name, each in data.DATASETS.items() if each.divided)
        raise ValueError(f"{values.dataset} has tables; the tree solver trains on {known}.")
    division = dataset.division(values.train_split or values.test_split or dataset.train_split)
    if values.train_split not in (None, division, f"{division}_train"):
        raise ValueError(f"{values.train_split} is held out; use --train_split={division}.")
    values.train_split, values.test_split = division, values.test_split or division
    return dataset.part(division, "valid")
