import jax
import numpy as np

from tabmath.networks.dropout import Masks


def test_dropout_masks_are_fair_and_independent():
    drop, ones = Masks(jax.random.key(0)), np.ones((300, 500), np.float32)
    masks = [drop(ones, 0.1), drop(ones, 0.1), Masks(jax.random.key(1))(ones, 0.1)]
    masks += [np.roll(masks[0], 1, axis) for axis in (0, 1)]
    np.testing.assert_allclose(np.mean(masks, (1, 2)), 1, atol=0.004)
    np.testing.assert_allclose(np.corrcoef(np.reshape(masks, (5, -1))), np.eye(5), atol=0.012)
    assert Masks()(ones, 0.1) is ones
