import struct
import subprocess
import sys
from pathlib import Path

import pytest
import small_runs

from tabmath import progress
from tabmath.commands import cli
from tabmath.training import metrics, tracking


def events_in(folder):
    """Each record is a length, its checksum, an event, and that one's checksum."""
    from tensorboardX.proto.event_pb2 import Event

    for path in sorted(Path(folder, "tensorboard").iterdir()):
        rest = path.read_bytes()
        while rest:
            (size,) = struct.unpack("<Q", rest[:8])
            yield Event.FromString(rest[12 : 12 + size])
            rest = rest[16 + size :]


def curve(folder, tag):
    values = ((e.step, value) for e in events_in(folder) for value in e.summary.value)
    return [(step, value.simple_value) for step, value in values if value.tag == tag]


@pytest.mark.parametrize(
    ("command", "tag"),
    [
        ("train-promptpg", "loss"),
        pytest.param("train-lbf", "epoch/loss", marks=pytest.mark.slow),
        pytest.param("train-seq2seq", "epoch/loss", marks=pytest.mark.slow),
    ],
)
def test_every_learner_feeds_tensorboard_and_keeps_its_log_clean(
    command, tag, server, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    small_runs.write_inputs(tmp_path)
    server.respond = small_runs.respond
    flags = small_runs.flags(command, server.url, "--label=a", "--epochs=2")
    cli.run(command, [*flags, "--tensorboard"])
    lines, log = metrics.read(Path("runs/a")), capsys.readouterr().err
    assert curve("runs/a", tag) == [(m["step"], pytest.approx(m["loss"])) for m in lines]
    assert [step for step, _ in curve("runs/a", "loss")] == [*range(1, lines[-1]["step"] + 1)]
    assert ("Training: " in log or "Epoch 2/2: " in log) and not set(log) & set("\r\x1b█")
    cli.run(command, flags)  # The flag is no part of the run's identity.


def test_a_resumed_run_tells_tensorboard_what_to_drop(tmp_path):
    with tracking.TensorBoard(tmp_path) as board:
        assert not list(tmp_path.iterdir())
        board(7, {"loss": 0.5})
    assert [event.step for event in events_in(tmp_path) if event.HasField("session_log")] == [7]
    assert curve(tmp_path, "loss") == [(7, 0.5)]


def test_tensorboardx_waits_for_the_first_scalar():
    program = "import sys, tabmath.commands.runs; sys.exit('tensorboardX' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_log_gets_whole_lines(capsys, monkeypatch):
    with progress.bar(desc="Quick", total=3) as bar, progress.bar(range(2), delay=99) as hidden:
        bar.update(len(list(hidden)))
        bar.set_postfix(loss=1)
    (line,) = capsys.readouterr().err.splitlines(keepends=True)
    assert line.startswith("Quick: 2/3 [") and line.endswith("loss=1]\n")
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    list(progress.bar(range(2), desc="Slow", mininterval=0))
    assert [line[:9] for line in capsys.readouterr().err.split("\n")][:3] == [
        f"Slow: {n}/2" for n in range(3)
    ]


def test_a_terminal_gets_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    list(progress.bar(range(2)))
    assert "\r100%|" in capsys.readouterr().err
