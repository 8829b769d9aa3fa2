"""Selecting for the 1,000 problems of test1k, as a whole process and with nothing cached."""

import sys

import measuring
from absl import app, flags

DATA_ROOT = flags.DEFINE_string("data_root", None, "The folder that holds TabMWP.", required=True)
CKPT = flags.DEFINE_string("ckpt", None, "A run folder trained with bert-base.", required=True)
PEER = flags.DEFINE_string(
    "peer_command", None, "Runs the released run_gpt3.py on test1k with instant replies."
)
PROGRAM = """
import sys
from tabmath import data, promptpg
promptpg.Selector.load(sys.argv[1]).select_many(data.load("tabmwp", "test1k", sys.argv[2]))
"""


def main(_):
    ours = measuring.process_seconds([sys.executable, "-c", PROGRAM, CKPT.value, DATA_ROOT.value])
    print(f"ours: {ours:.1f} s; matmul rate {measuring.matmul_rate() / 1e9:.0f} GFLOP/s")
    if PEER.value:
        peer = measuring.process_seconds(PEER.value)
        print(f"released code: {peer:.1f} s; ratio {peer / ours:.2f}")


if __name__ == "__main__":
    app.run(main)
