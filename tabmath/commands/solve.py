"""Answer one question, in Chinese or English, with a trained tree solver."""

from tabmath.commands import flags


def define_flags() -> flags.Flags:
    values = flags.Flags()
    values.add("ckpt", str, None, "A folder that train-lbf wrote.")
    values.add("question", str, None, "The problem, as people write it.")
    flags.add_beam_flag(values)
    flags.add_cache_flag(values)
    return values


def main(values: flags.Flags) -> None:
    if not (values.ckpt and values.question):
        raise ValueError("Give both --ckpt and --question.")
    # Imported here so that --help and a wrong flag answer at once.
    from tabmath import lbf
    from tabmath.training import process

    process.keep_compiled_steps(values.cache_dir)
    solutions = lbf.Solver.load(values.ckpt).solve(values.question, values.beam_size)
    if not solutions:
        raise ValueError("None of the solver's best expressions has a value.")
    print(f"Answer: {solutions[0].answer}")
    for solution in solutions:
        print(f"{solution.probability:7.1%}  {solution.expression} = {solution.answer}")
