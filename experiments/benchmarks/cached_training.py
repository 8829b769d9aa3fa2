"""The paper's training run as a whole process, when no reply has to be waited for."""

import statistics
import sys
import tempfile
from pathlib import Path

import measuring
from absl import app, flags

DATA_ROOT = flags.DEFINE_string("data_root", None, "The folder that holds TabMWP.", required=True)
PEER = flags.DEFINE_string(
    "peer_command", None, "Runs the released learn_policy.py for {epochs} with instant replies."
)
PEER_EPOCHS = flags.DEFINE_integer("peer_epochs", 20, "If under 20, extrapolate from this and 1.")
EXPERIMENTS = Path(__file__).parents[1]


def peer_seconds():
    epochs = PEER_EPOCHS.value
    measured = measuring.process_seconds(PEER.value.format(epochs=epochs))
    if epochs == 20:
        return measured
    one = measuring.process_seconds(PEER.value.format(epochs=1))
    print(f"released code: {one:.0f} s for 1 epoch, {measured:.0f} s for {epochs}")
    return one + (measured - one) / (epochs - 1) * 19


def main(_):
    with tempfile.TemporaryDirectory() as scratch, measuring.simulated_server(0) as url:

        def run(label):
            command = [sys.executable, EXPERIMENTS / "train_promptpg.py", "--test_number=1"]
            command.insert(2, f"--flagfile={EXPERIMENTS}/configs/promptpg_paper.cfg")
            command += [f"--data_root={DATA_ROOT.value}", f"--base_url={url}", "--engine=simulated"]
            command += [f"--cache_dir={scratch}", f"--ckpt_root={scratch}", f"--label={label}"]
            return measuring.process_seconds(command)

        run("fills_the_cache")
        ours = {"repeated run": statistics.median(run(f"repeat{i}") for i in range(3))}
        Path(scratch, "features.sqlite").unlink()
        ours["replies cached, features not"] = run("encodes_again")
    peer = peer_seconds() if PEER.value else None
    for name, elapsed in ours.items():
        ratio = f", {peer / elapsed:.0f} times faster than {peer:.0f} s" if peer else ""
        print(f"{name}: {elapsed:.1f} s{ratio}")


if __name__ == "__main__":
    app.run(main)
