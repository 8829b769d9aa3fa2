import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tabmath.networks.dropout import Dropout, drop
from tabmath.networks.gru import Gru


@pytest.mark.parametrize("reverse", [False, True])
def test_states_and_gradients_match_pytorch(torch, reverse):
    torch.manual_seed(0)
    theirs, lengths = torch.nn.GRU(4, 6, bidirectional=True), [5, 2, 3]
    inputs = torch.randn(5, 3, 4, requires_grad=True)
    packed = torch.nn.utils.rnn.pack_padded_sequence(inputs, lengths, enforce_sorted=False)
    expected = torch.nn.utils.rnn.pad_packed_sequence(theirs(packed)[0])[0].chunk(2, -1)[reverse]
    expected.sin().sum().backward()

    def params(of):
        def get(name):
            return of(getattr(theirs, f"{name}_l0" + "_reverse" * reverse)).numpy().T

        projection = {"kernel": get("weight_ih"), "bias": get("bias_ih")}
        return {"params": {"input": projection, "kernel": get("weight_hh"), "bias": get("bias_hh")}}

    def run(params, inputs):
        states = Gru(6, reverse).apply(params, inputs, jnp.arange(5)[:, None] < jnp.array(lengths))
        return jnp.sin(states).sum(), states

    ours = jax.grad(run, (0, 1), has_aux=True)(
        params(lambda w: w.detach()), inputs.detach().numpy()
    )
    wanted = ((params(lambda w: w.grad), inputs.grad.numpy()), expected.detach().numpy())
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-5), ours, wanted)


@pytest.mark.parametrize("rate", [0, 0.1, 0.5])
def test_dropout_keeps_the_mean(rate):
    values = drop(jnp.ones((333, 301)), Dropout(jax.random.key(0), rate), 0)
    assert (values == 0).mean() == pytest.approx(rate, abs=0.01)
    assert values.mean() == pytest.approx(1, abs=0.01)
