"""A linear layer whose gradient takes the forms of product that XLA runs fastest.

With `nn.Dense` in its place, the default solver's step takes about 8% longer on a processor.
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.lax import optimization_barrier


class Linear(nn.Module):
    size: int
    use_bias: bool = True

    @nn.compact
    def __call__(self, inputs: jax.Array) -> jax.Array:
        kernel = self.param("kernel", nn.initializers.lecun_normal(), (inputs.shape[-1], self.size))
        outputs = _product(inputs.reshape(-1, len(kernel)), kernel)
        if self.use_bias:
            outputs += self.param("bias", nn.initializers.zeros, (self.size,))
        return jnp.reshape(outputs, (*inputs.shape[:-1], self.size))


def transposed(matrix: jax.Array) -> jax.Array:
    """Made apart, since XLA would fold it into the next product and run that at half speed."""
    return optimization_barrier(optimization_barrier(matrix).T)


@jax.custom_vjp
def _product(inputs: jax.Array, kernel: jax.Array) -> jax.Array:
    return optimization_barrier(inputs @ kernel)


def _backward(saved: tuple[jax.Array, jax.Array], d_outputs: jax.Array) -> tuple[jax.Array, ...]:
    inputs, kernel = saved
    if len(inputs) < len(kernel):  # Transpose whichever side is smaller.
        d_inputs = transposed(kernel @ transposed(d_outputs))
    else:
        d_inputs = d_outputs @ transposed(kernel)
    return d_inputs, transposed(inputs) @ d_outputs


_product.defvjp(lambda *operands: (_product(*operands), operands), _backward)
