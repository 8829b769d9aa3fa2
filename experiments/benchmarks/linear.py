"""`networks.linear.Linear` beside `nn.Dense`: the gradient of a stack of layers, in turns."""

import flax.linen as nn
import jax
import measuring

from tabmath.networks.linear import Linear
from tabmath.training import process

SIZES = {  # Rows, and the widths in and out.
    "a node of the default decoder": (16, 320, 320),
    "a node of the paper's decoder": (32, 1024, 1024),
    "the default GRU's input": (2304, 320, 480),
    "the paper's GRU's input": (2304, 1024, 1536),
}


def gradient(layer, rows, narrow, wide):
    network = nn.Sequential([layer(wide), nn.tanh, layer(narrow), nn.tanh])
    inputs = jax.random.normal(jax.random.key(0), (rows, narrow))
    params = network.init(jax.random.key(1), inputs)
    step = jax.jit(jax.grad(lambda *both: network.apply(*both).sum(), (0, 1)))
    return lambda: jax.block_until_ready(step(params, inputs))


if __name__ == "__main__":
    process.keep_freed_memory()
    for name, sizes in SIZES.items():
        steps = [gradient(layer, *sizes) for layer in (Linear, nn.Dense)]
        turns = [[measuring.seconds(step) for step in steps] for _ in range(12)]
        ours, theirs = (1000 * min(each) for each in zip(*turns, strict=True))
        print(f"{name}: {ours:.2f} ms against {theirs:.2f}, {theirs / ours:.2f} times as fast")
