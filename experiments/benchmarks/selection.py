"""Selecting for the 1,000 problems of test1k, as a whole process and with no features cached."""

import subprocess
import sys
import time

import measuring
from absl import app, flags

DATA_ROOT = flags.DEFINE_string("data_root", None, "The folder that holds TabMWP.", required=True)
CKPT = flags.DEFINE_list("ckpt", None, "Run folders of selectors.", required=True)
PEER = flags.DEFINE_string(
    "peer_command", None, "Runs the released run_gpt3.py on test1k with instant replies."
)
PROGRAM = """
import sys, time
from tabmath import data
from tabmath import promptpg
selector, problems = promptpg.Selector.load(sys.argv[1]), data.load("tabmwp", "test1k", sys.argv[2])
start = time.perf_counter()
selector.select_many(problems)
print(time.perf_counter() - start)
"""


def main(_):
    ours = {}
    for run in CKPT.value:
        start = time.perf_counter()
        printed = subprocess.check_output([sys.executable, "-c", PROGRAM, run, DATA_ROOT.value])
        ours[f"{run}, the whole process"] = time.perf_counter() - start
        ours[f"{run}, its first select_many"] = float(printed)
    peer = PEER.value and measuring.process_seconds(PEER.value)
    for name, elapsed in ours.items():
        ratio = f", {peer / elapsed:.2f} times as fast as {peer:.1f} s" if peer else ""
        print(f"{name}: {elapsed:.1f} s{ratio}")
    print(f"matmul rate {measuring.matmul_rate() / 1e9:.0f} GFLOP/s")


if __name__ == "__main__":
    app.run(main)
