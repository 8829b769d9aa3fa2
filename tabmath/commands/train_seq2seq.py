"""Fine-tune a T5 in UnifiedQA's format, or a BART in TAPEX's; then score it.

With no flags, it fine-tunes T5-small on the answers of TabMWP's training problems.
"""

from tabmath import evaluation, seq2seq
from tabmath.commands import flags, runs
from tabmath.data import splits
from tabmath.problems import fingerprints
from tabmath.reports import page
from tabmath.seq2seq.settings import BEAM_SIZE, MAX_TOKENS, TrainSettings


def define_flags() -> flags.Flags:
    values = flags.of_run("tabmwp")
    values.add_settings(TrainSettings)
    values.add("model_config", str, "google-t5/t5-small", "A T5 or a BART: hub name or folder.")
    values.add("train_number", int, -1, "Train on the first this many; -1 for all.")
    values.add("valid_number", int, -1, "Pick the epoch on the first this many for tuning.")
    values.add("beam_size", int, BEAM_SIZE, "Outputs that beam search keeps.", lower_bound=1)
    values.add("max_tokens", int, MAX_TOKENS, "The longest answer.", lower_bound=1)
    flags.add_training_flags(values)
    return values


def main(values: flags.Flags) -> None:
    from tabmath.training import checkpoints, metrics  # --help should not wait for JAX.

    runs.set_up_jax(values)
    settings, source = values.fill(TrainSettings), values.fill(splits.Source)
    parts = zip(("train", "valid", "test"), source.train_tuning_and_test(), strict=True)
    train, tuning, test = (
        source.first(n, part, getattr(values, f"{n}_number")) for n, part in parts
    )
    source.check_unseen(test, set(fingerprints(train)))
    model = seq2seq.Model.pretrained(values.model_config, values.cache_dir)
    model.check_limits(values.beam_size, values.max_tokens)
    model.read(test)  # One that is too long is refused before training.
    inputs = {
        "problems": splits.digest(train + tuning + test),
        "model": checkpoints.digest(model.params),
    }
    with runs.folder_for(values, "train_seq2seq", source, **inputs) as folder:
        with runs.tracker(values, folder) as on_step:
            model = seq2seq.train(model, train, tuning, settings, folder.path, on_step)
        name, epochs = f"{model.name}, fine-tuned", metrics.read(folder.path)
        result = evaluation.score_model(model, test, values.beam_size, values.max_tokens, name)
        report = evaluation.compare([result])
        if cut := epochs[0]["tables_cut"]:
            report.notes.append(f"{cut:,} training problems lost rows of their tables, to fit.")
        report.details["curves"] = page.curves(epochs, "epoch", {"Loss": ["loss", "tuning_loss"]})
        runs.finish(folder, f"{name} on {source.test_title}", report, values.settings())
