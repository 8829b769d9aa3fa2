"""Train a GTS tree solver from answers alone, or by a method of Learning by Fixing; then score it.

With no flags, it learns from the answers of Math23K's fold1. Problems may have tables.
"""

import dataclasses

from tabmath.commands import flags
from tabmath.lbf.settings import CHOICES, TrainSettings

_PURPOSES = {
    "min_count": "Words seen fewer times than this are unknown.",
    "features": "Tell the encoder of words' parts, and of numbers' kinds and sizes.",
    "embedding_size": "Width of a word's embedding.",
    "hidden_size": "Width of the GRU and the decoder.",
    "visits": "Times that an epoch takes each real problem. It takes a synthetic one once.",
    "batch_size": "Problems in a step.",
    "optimizer": "Muon orthogonalises each matrix's update, and leaves the rest to Adam.",
    "schedule": "The rate halves every 20 epochs, or falls to 0.",
    "dropout": "The share of values that training drops.",
    "word_dropout": "The share of words and features that training treats as unknown.",
    "simplicity": "How much the marginal loss prefers simple trees.",
    "doubt": "The marginal loss passes over trees with a -ln p beyond about this.",
    "fix_steps": "The m of m-FIX.",
    "ranking": "Answer with the beam's most probable tree, or its most probable value.",
}
_FINE_TUNING_LR = 1e-3
_LEAST_STEPS, _MOST_EPOCHS = 1000, 60


def define_flags() -> flags.Flags:
    values, default = flags.Flags(), TrainSettings()
    flags.add_data_flags(values, dataset="math23k")
    flags.add_run_flags(values, test_number=-1)
    flags.add_beam_flag(values)
    flags.add_file_flags(values)
    values.add("ckpt", str, None, "A solver to start from. pt_gts_lbf needs a supervised one.")
    values.add("model_config", str, None, "A BERT in place of the GRU; for tables, a frozen one.")
    values.add("train_number", int, -1, "Train on the first this many; -1 for all.")
    values.add("synthetic_number", int, 0, "Synthetic English problems to add.", lower_bound=0)
    values.add(
        "tables", bool, False, "Learn trees over tables. By default, if most problems have one."
    )
    values.add(
        "method", CHOICES["method"], None, "How to learn: search, or for tables search_only."
    )
    values.add("constants", list, None, "Numbers for any tree, 1,3.14; for tables, label pairs.")
    values.add("epochs", int, default.epochs, "Passes over the problems; by default more if few.")
    values.add("lr", float, None, "The highest rate: Muon 0.006, Adam 0.0025, with --ckpt 0.001.")
    values.add("weight_decay", float, None, "In Muon's update, 0.03; in Adam's gradient, 0.00001.")
    values.add("buffer_size", int, None, "Trees kept for a problem: 16, or 2 for a summed loss.")
    for name, purpose in _PURPOSES.items():
        value = getattr(default, name)
        values.add(name, CHOICES.get(name, type(value)), value, purpose)
    flags.add_host_flags(values)
    return values


def main(values: flags.Flags) -> None:
    # Imported here so that --help and a wrong flag answer at once.
    from tabmath import lbf
    from tabmath.commands import parts, runs, solving
    from tabmath.data import everyday
    from tabmath.lbf import starting, synthetic
    from tabmath.lbf.readers import Reader
    from tabmath.lbf.tabular import labels
    from tabmath.problems import fingerprints

    runs.set_up_jax(values)
    start = lbf.Solver.load(values.ckpt) if values.ckpt else None
    if start:
        values.default_to(**start.settings, lr=_FINE_TUNING_LR)

    train, tuning, test = parts.load(values)
    train, test = runs.first(values, "train", train), runs.first(values, "test", test)
    if not start:
        values.default_to(tables=2 * sum(bool(each.table) for each in train) > len(train))
    if values.tables and not start:
        values.default_to(constants=labels.gather(train))
    size = len(train) * values.visits + values.synthetic_number
    enough = min(_LEAST_STEPS * values.batch_size // size, _MOST_EPOCHS)
    values.default_to(epochs=max(enough, values.epochs))
    settings = values.fill(TrainSettings)
    starting.check(settings, start)
    values.default_to(**dataclasses.asdict(settings))  # So that the run records them.
    if not values.tables:
        train += everyday.generate(values.synthetic_number)
    Reader(settings.constants, values.tables).check_any_usable(test, parts.name_of(values, "test"))
    if values.test_file or not values.data_file:
        seen = set(fingerprints(train)).union(start.trained_on if start else ())
        parts.check_unseen(parts.name_of(values, "test"), test, seen)
    inputs = {"problems": runs.fingerprint(train + tuning + test)}
    with runs.folder_for(values, "train_lbf", **inputs) as folder:
        made = synthetic.generate(values.synthetic_number * values.tables, settings.constants)
        solver = lbf.train(train, tuning, settings, folder.path, start, values.cache_dir, made)
        solving.score(values, folder, {solver.name: solver}, test, train)
