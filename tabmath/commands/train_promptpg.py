"""Train a policy that picks worked examples for a language model; score it beside random picks.

With no flags, this is the quick start: the embedded model on the synthetic sample set.
"""

import itertools

from tabmath.commands import flags


def define_flags() -> flags.Flags:
    values = flags.Flags()
    flags.add_data_flags(values, dataset="sample")
    flags.add_run_flags(values, test_number=50)
    flags.add_prompt_flags(values, cand_number=10)
    flags.add_model_flags(values)
    flags.add_file_flags(values)
    flags.add_encoder_flag(values)
    values.add("train_number", int, 40, "Training problems to draw.", lower_bound=1)
    values.add("epochs", int, 3, "Passes over the training problems.")
    values.add("batch_size", int, 20, "Problems in a step.")
    values.add("lr", float, 0.01, "Adam's learning rate.")
    values.add("embedding_size", int, 128, "Width of the policy's linear layer.")
    values.add(
        "exact_log_prob", bool, True, "Allow for drawing without replacement; the paper does not."
    )
    values.add("max_calls", int, None, "End training after this many calls. Scoring goes ahead.")
    return values


def main(values: flags.Flags) -> None:
    # Imported here so that --help and a wrong flag answer at once.
    from tabmath import caches, promptpg
    from tabmath.commands import prompting, runs
    from tabmath.promptpg import strategies
    from tabmath.training import metrics

    prompting.check_server_flags(values)
    problems, test = prompting.load_examples(values), runs.load_test(values)
    if values.data_file:  # The defaults suit the quick start.
        values.default_to(
            test_number=-1, cand_number=min(values.cand_number, -(-len(problems) // 2))
        )
        others = max(len(problems) - values.cand_number, 1)
        values.default_to(train_number=min(values.train_number, others))
    settings = values.fill(promptpg.TrainSettings)
    most_calls = settings.most_calls(values.cand_number, values.train_number)
    pool, train = strategies.draw_pool(
        problems, values.cand_number, values.train_number, values.seed
    )
    test = runs.first(values, "test", test)
    shared = {problem.pid for problem in pool + train} & {problem.pid for problem in test}
    if shared and not (values.data_file or values.test_file):  # Each file has its own ids.
        raise ValueError(
            f"{values.train_split} and {values.test_split} share problems, such as "
            f"{min(map(str, shared))}, so the policy would be scored on what it trained on."
        )
    prompting.check_prompts(values, pool, train + test)
    if values.dry_run:
        longest_first = sorted(train, key=lambda p: -prompting.size(values, [], p))
        repeated = (problem for problem in longest_first for _ in range(values.epochs))
        prompting.print_cost(values, pool, [*test, *test, *itertools.islice(repeated, most_calls)])
        return

    encoder = promptpg.Encoder(values.model_config, caches.cache_folder(values.cache_dir))
    at_random = [strategies.random_examples(p, pool, values.shot_number, values.seed) for p in test]
    with (
        prompting.open_client(values) as client,
        runs.folder_for(
            values,
            "train_promptpg",
            problems=runs.fingerprint(pool + train + test),
            model_source=client.source,
            encoder_revision=encoder.model.revision,
        ) as folder,
    ):
        prompting.call_first(values, client, test[0], at_random[0])
        selector = promptpg.train(pool, train, client, encoder, settings, folder.path)
        selections = {"PromptPG": selector.select_many(test), "Random": at_random}
        scored = {
            name: prompting.score(values, client, name, test, examples)
            for name, examples in selections.items()
        }
        notes = prompting.overlap(pool + train, test)
        prompting.finish(values, folder, client, scored, metrics.read(folder.path), notes)
