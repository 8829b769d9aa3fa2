"""Fine-tune a T5 in UnifiedQA's format, or a BART in TAPEX's; then score it.

With no flags, it fine-tunes T5-small on the answers of TabMWP's training problems.
"""

from tabmath.commands import flags
from tabmath.seq2seq.settings import BEAM_SIZE, MAX_TOKENS, TrainSettings


def define_flags() -> flags.Flags:
    values, default = flags.Flags(), TrainSettings()
    flags.add_data_flags(values, dataset="tabmwp")
    flags.add_run_flags(values, test_number=-1)
    flags.add_file_flags(values)
    values.add("model_config", str, "google-t5/t5-small", "A T5 or a BART: hub name or folder.")
    values.add("train_number", int, -1, "Train on the first this many; -1 for all.")
    values.add("valid_number", int, -1, "Pick the epoch on the first this many for tuning.")
    values.add("epochs", int, default.epochs, "Passes over the problems.")
    values.add("batch_size", int, default.batch_size, "Problems in a step, on average.")
    values.add(
        "accumulation_steps",
        int,
        default.accumulation_steps,
        "Take a step's problems in parts, to save memory.",
    )
    values.add("lr", float, default.lr, "AdamW's learning rate.")
    values.add("max_input_tokens", int, None, "In training, cut tables by rows to fit this.")
    values.add("beam_size", int, BEAM_SIZE, "Outputs that beam search keeps.", lower_bound=1)
    values.add("max_tokens", int, MAX_TOKENS, "The longest answer.", lower_bound=1)
    flags.add_host_flags(values)
    return values


def main(values: flags.Flags) -> None:
    # Imported here so that --help and a wrong flag answer at once.
    from tabmath import seq2seq
    from tabmath.commands import answering, parts, runs
    from tabmath.problems import fingerprints
    from tabmath.training import checkpoints, metrics

    runs.set_up_jax(values)
    settings = values.fill(TrainSettings)
    named = zip(("train", "valid", "test"), parts.load(values), strict=True)
    train, tuning, test = (runs.first(values, part, problems) for part, problems in named)
    parts.check_unseen(parts.name_of(values, "test"), test, set(fingerprints(train)))
    model = seq2seq.Model.pretrained(values.model_config, values.cache_dir)
    model.check_limits(values.beam_size, values.max_tokens)
    model.read(test)  # One that is too long is refused before training.
    inputs = {"problems": runs.fingerprint(train + tuning + test)}
    with runs.folder_for(
        values, "train_seq2seq", **inputs, model=checkpoints.digest(model.params)
    ) as folder:
        model = seq2seq.train(model, train, tuning, settings, folder.path)
        answering.score(
            values, folder, {f"{model.name}, fine-tuned": model}, test, metrics.read(folder.path)
        )
