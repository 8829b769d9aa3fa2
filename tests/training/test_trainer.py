import dataclasses

import jax
import numpy as np
import pytest

from tabmath.training import checkpointer
from tabmath.training.trainer import Trainer


@dataclasses.dataclass
class Progress:
    pass


class Idle(Trainer):
    """Five epochs of one step that does nothing."""

    seconds_between_checkpoints = 3600

    def __init__(self, folder):
        super().__init__(folder, "idle", epochs=5)
        self.key, self.progress, self.saved = jax.random.key(0), Progress(), []

    def batches(self, epoch):
        return [None]

    def progress_bar(self):
        return self.epoch_bar(1, 0)

    def arrays(self):
        self.saved.append(self.position.epoch)
        return {"weight": np.zeros(1)}

    take_step = end_epoch = restore = lambda self, *_: None


@pytest.mark.parametrize(("slow_seconds", "saved"), [(3600, [0, 1, 2, 3, 4, 5]), (-1, [0, 5])])
def test_only_a_slow_checkpoint_waits_for_its_time_or_the_end(
    tmp_path, monkeypatch, slow_seconds, saved
):
    monkeypatch.setattr(checkpointer, "_SLOW_SECONDS", slow_seconds)
    trainer = Idle(tmp_path)
    trainer.start()
    trainer.run()
    assert trainer.saved == saved
    assert checkpointer.read_metadata(tmp_path)["progress"]["epoch"] == 5
