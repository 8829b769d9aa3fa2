"""PyTorch's named tensors as the parameters of Flax's layers."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np

from tabmath.networks.pretrained import Pretrained


class Weights:
    """Each tensor can be taken once, which frees it."""

    def __init__(self, model: Pretrained, rename: Callable[[str], str] = str) -> None:
        self.tensors = {rename(name): tensor for name, tensor in model.weights().items()}

    def take(self, name: str, rows: int | slice = slice(None)) -> jax.Array:
        return _on_device(self.tensors.pop(name)[rows])

    def dense(self, name: str) -> dict[str, jax.Array]:
        return {"kernel": _on_device(self.tensors.pop(f"{name}.weight").T), **self._bias(name)}

    def norm(self, name: str) -> dict[str, jax.Array]:
        return {"scale": self.take(f"{name}.weight"), **self._bias(name)}

    def embeddings(self) -> dict[str, jax.Array]:
        """An encoder-decoder's `words`, and its `outputs` if they differ.

        Tensors that are one in the model may be stored under any or all of their names.
        """
        names = ("shared", "encoder.embed_tokens", "decoder.embed_tokens", "lm_head")
        first = next((name for name in names if f"{name}.weight" in self.tensors), names[0])
        found = {"words": self.take(f"{first}.weight")}
        outputs = self.tensors.get("lm_head.weight")
        if outputs is not None and not np.array_equal(outputs, found["words"]):
            found["outputs"] = self.take("lm_head.weight")
        return found

    def _bias(self, name: str) -> dict[str, jax.Array]:
        return {"bias": self.take(f"{name}.bias")} if f"{name}.bias" in self.tensors else {}


def _on_device(tensor: np.ndarray) -> jax.Array:
    """Copying lays out a transposed one too, which saves compiling a program for each shape."""
    array = jax.device_put(tensor)
    return array if array.dtype == jnp.float32 else array.astype(jnp.float32)
