"""Run a command over a grid of settings and seeds; tabulate and plot its accuracy.

Any other flag or flagfile is passed on to the command. The first --grid is the plot's axis.
"""

import itertools
import urllib.parse
from collections.abc import Sequence

from tabmath.commands import cli, flags, runs
from tabmath.data.splits import Source
from tabmath.training.migration import FORMER_VALUES


def define_flags() -> flags.Flags:
    values = flags.Flags()
    commands = ("train-promptpg", "train-lbf", "train-seq2seq", "evaluate")
    values.add("command", str, "train-promptpg", "What to run.", choices=commands)
    values.add_repeated("grid", "A flag and its values, as in --grid=train_number=20,40,80.")
    values.add("seeds", list, "1,2,3", "Each setting is run with each of these as its --seed.")
    values.add("ckpt_root", str, "runs", "The runs' folders go in <ckpt_root>/<label>.")
    values.add("label", str, None, "The sweep's name. By default, one made from its settings.")
    return values


def main(values: flags.Flags, passed_on: Sequence[str]) -> None:
    from tabmath.evaluation import sweeps  # --help should not wait for it.

    grid, seeds = sweeps.read_grid(values.grid or ()), list(dict.fromkeys(values.seeds))
    if not seeds:
        raise ValueError("--seeds needs at least one seed.")
    module = cli.module_of(values.command)
    points = list(itertools.product(*grid.values()))
    planned = {}
    for point, seed in itertools.product(points, seeds):  # A wrong value shows before any run.
        changes = [f"--{name}={value}" for name, value in zip(grid, point, strict=True)]
        planned[point, seed] = cli.parse(module, [*passed_on, *changes, f"--seed={seed}"])
    common = cli.parse(module, passed_on)
    if any("likelihood" in run and run.likelihood for run in planned.values()):
        raise ValueError("A sweep tabulates accuracy, so it takes no --likelihood.")
    if common.names_hosts():
        raise ValueError("A sweep runs on one host. Give each host some of --seeds instead.")
    if "dry_run" in common and common.dry_run:
        for (point, seed), run in planned.items():
            print(f"\n{sweeps.describe(grid, point, seed)}")
            module.main(run)
        return

    # The grid's values and the seeds are not among the settings, so a sweep can be extended.
    fixed = {n: value for n, value in common.settings().items() if n not in {*grid, "seed"}}
    settings = {"command": f"sweep {values.command}", "grid": list(grid), **fixed}
    given = "".join(f"{common[n].serialize()}\n" for n in sorted(common) if common.gives(n))
    with runs.open_folder(values, common, "sweep", settings, given) as folder:
        as_begun = {name: common[name].value for name in FORMER_VALUES if name in common}
        for number, ((point, seed), run) in enumerate(planned.items(), 1):
            described = sweeps.describe(grid, point, seed)
            print(f"\nRun {number} of {len(planned)}: {described}", flush=True)
            # One folder's name, though a value may be a path.
            run.ckpt_root, run.label = str(folder.path), urllib.parse.quote(described, safe="=")
            run.default_to(**as_begun)
            module.main(run)
        folders = {key: folder.path / run.label for key, run in planned.items()}
        report = sweeps.report(folder, [*grid], folders)
        sets = dict.fromkeys(run.fill(Source).test_title for run in planned.values())
        report.notes.insert(0, f"Scored on {'; '.join(sets)}.")
        runs.finish(folder, f"{values.command}, with seeds {', '.join(seeds)}", report, {})
