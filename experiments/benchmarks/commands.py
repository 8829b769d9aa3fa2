"""Every command as a whole process, on small and large synthetic inputs.

Cold is with an empty --cache_dir, and warm is the same command again, in another run folder.
Pretrained models are downloaded already. The server is simulated, and answers at once.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import measuring
import workloads
from absl import app, flags
from workloads import CHECKPOINTS, TABMWP

ONLY = flags.DEFINE_string("only", "", "Time the commands that match this pattern.")
LARGE = (TABMWP, 10 * TABMWP)


def solver_commands():
    english, tables = (f"--ckpt={CHECKPOINTS / name}" for name in ("english_small", "tabmwp"))
    yield f"solve {english} '--question=Ann has 12 pens and loses 5. How many are left?'"
    yield f"solve {tables} --table=prices.csv '--question=What do 3 pens cost?'"
    for count in (50, 5000):
        yield f"evaluate {english} --test_file=plain{count}.jsonl"
        yield f"evaluate {tables} --test_file=tables{count}.jsonl"
    yield f"train-lbf {english} --data_file=plain120.jsonl"
    yield "train-lbf --data_file=plain5000.jsonl --epochs=4"
    yield f"train-lbf {tables} --data_file=tables120.jsonl --epochs=10"


def prompt_commands(url):
    served = f"--base_url={url} --engine=simulated"
    for count in (500, 5000):
        pool = f"--data_file=tables{count}.jsonl --max_calls={count}"
        yield f"train-promptpg {served} {pool} --train_number={count // 5} --label=pg{count}"
        yield f"evaluate {served} --ckpt=cold/pg{count} --test_file=tables{count // 10}.jsonl"
    yield f"sweep {served} --data_file=tables500.jsonl --grid=max_calls=100,200,400"
    for count in (500, *LARGE):
        pool = f"--data_file=tables{count}.jsonl"
        yield f"evaluate {served} --strategy=random {pool} --test_number={min(count // 100, 1000)}"
        yield f"evaluate --strategy=guess --test_file=tables{count}.jsonl --label=guess{count}"
        yield f"evaluate --results=cold/guess{count}"


def seq2seq_commands():
    for count in (50, 500):
        short = "--max_tokens=20"
        yield f"train-seq2seq --data_file=tables{count}.jsonl --epochs=1 {short} --label=t{count}"
        yield f"evaluate --ckpt=cold/t{count} --test_file=tables{count + 1}.jsonl"


def write_inputs(line):
    for name, kind, count in re.findall(r"((tables|plain)(\d+)\.jsonl)", line):
        if not Path(name).exists():
            workloads.write(name, getattr(workloads, kind)(int(count)))


def time_command(line):
    cached = not re.search("guess|stats|--help", line)
    with tempfile.TemporaryDirectory() as cache:
        for state in ("cold", "warm")[: 1 + cached]:
            more = [f"--cache_dir={cache}"]
            if line.startswith(("evaluate", "train", "sweep")):
                more.append(f"--ckpt_root={state}")
            command = [Path(sys.executable).with_name("tabmath"), *shlex.split(line), *more]
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise SystemExit(f"{line} failed.")
            yield f"{state} {time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1e6:.2f} GB"


def main(_):
    with tempfile.TemporaryDirectory() as folder, measuring.simulated_server(0) as url:
        os.chdir(folder)
        Path("prices.csv").write_text("Item,Price\nPen,$1.20\nMop,$12.25\n")
        groups = solver_commands(), prompt_commands(url), seq2seq_commands()
        for line in ["train-promptpg --help", "stats", *(line for g in groups for line in g)]:
            if re.search(ONLY.value, line):
                write_inputs(line)
                print(f"{line}: {'; '.join(time_command(line))}", flush=True)


if __name__ == "__main__":
    app.run(main)
