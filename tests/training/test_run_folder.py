import numpy as np
import pytest

from tabmath.training import checkpoints, metrics
from tabmath.training.run_folder import RunFolder


def test_names_what_differs_and_changes_nothing(tmp_path):
    with RunFolder(tmp_path, {"lr": 1, "seed": 2}, "--lr=1") as folder:
        folder.write("results.json", "{}")
    with pytest.raises(ValueError, match="lr: was 1, now 3") as raised:
        RunFolder(tmp_path, {"lr": 3, "seed": 2}, "--lr=3").__enter__()
    assert "seed" not in str(raised.value) and (tmp_path / "flags.cfg").read_text() == "--lr=1"


def test_a_start_that_failed_does_not_claim_the_folder(tmp_path):
    for url in ("mistyped", "right"):
        with RunFolder(tmp_path, {"url": url}, url):
            pass
    assert (tmp_path / "flags.cfg").read_text() == "right"


def test_a_strangers_folder_is_left_alone(tmp_path):
    (tmp_path / "results.json").write_text("mine")
    with pytest.raises(ValueError, match="not a run's"):
        RunFolder(tmp_path, {}, "").__enter__()
    assert [path.name for path in tmp_path.iterdir()] == ["results.json"]


def test_one_run_at_a_time(tmp_path):
    with RunFolder(tmp_path, {}, ""), pytest.raises(ValueError, match="Another process"):
        RunFolder(tmp_path, {}, "").__enter__()


def test_rewind_drops_later_and_torn_lines(tmp_path):
    for steps, kept in ((1, [1]), (3, [1, 2])):
        (tmp_path / "metrics.jsonl").write_text('{"step": 1}\n{"step": 2}\n{"st')
        metrics.rewind(tmp_path, steps)
        assert [line["step"] for line in metrics.read(tmp_path)] == kept


def test_checkpoints_round_trip_and_refuse_what_they_cannot_read(tmp_path, monkeypatch):
    path, transposed = tmp_path / "c", np.arange(6).reshape(2, 3).T
    checkpoints.save(path, {"a": {"b": transposed}}, {"note": "é"})
    tree, metadata = checkpoints.load(path)
    assert (tree["a"]["b"] == transposed).all() and metadata == {"note": "é"}
    monkeypatch.setattr("tabmath.formats.VERSION", 0)
    with pytest.raises(ValueError, match="newer release"):
        checkpoints.load(path)
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(ValueError, match="damaged"):
        checkpoints.load(path)
