"""Data parallelism: every device holds the whole state, and works on some of a batch's rows."""

import functools
import platform
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec

AXIS = "rows"
_EIGEN_PRODUCTS = {"xla_cpu_experimental_ynn_fusion_type": "LIBRARY_FUSION_TYPE_REDUCE"}


def split[Tree](tree: Tree) -> Tree:
    """Inside a step: shares out each array's first axis, if the mesh in use has an `AXIS`.

    The size need not divide evenly, so a run has the same batches on any number of devices.
    """
    if AXIS not in jax.sharding.get_abstract_mesh().auto_axes:
        return tree
    return jax.lax.with_sharding_constraint(tree, PartitionSpec(AXIS))


def on_all[Tree](
    step: Callable[..., Tree], state: Any, batch: Any, key: jax.Array, large_products: bool = False
) -> Tree:
    """Takes a step on every device of every host. Each host must pass the same arguments.

    With `large_products`, a processor compiles it for matrices of a thousand rows or more.
    """
    if jax.device_count() == 1:
        return (_for_large_products(step) if large_products else step)(state, batch, key)
    mesh = Mesh(np.array(jax.devices()), (AXIS,), (AxisType.Auto,))  # make_mesh refuses GPU hosts.
    with jax.set_mesh(mesh):
        return _with_whole_arrays(step, NamedSharding(mesh, PartitionSpec()))(state, batch, key)


@functools.cache
def _with_whole_arrays(step: Callable[..., Any], whole: NamedSharding) -> Callable[..., Any]:
    return jax.jit(step, in_shardings=whole, out_shardings=whole, donate_argnums=0)


@functools.cache
def _for_large_products(step: Callable[..., Any]) -> Callable[..., Any]:
    """XLA multiplies by YNNPACK, which is slower than Eigen once the operands outgrow the cache."""
    if jax.default_backend() != "cpu" or platform.machine() != "x86_64":
        return step
    try:
        jax.jit(lambda: 0, compiler_options=_EIGEN_PRODUCTS).lower().compile()
    except jax.errors.JaxRuntimeError:  # XLA often renames its options.
        return step
    return jax.jit(step, donate_argnums=0, compiler_options=_EIGEN_PRODUCTS)


def local[Tree](tree: Tree) -> Tree:
    """One device's copy of what `on_all` gave, for work that this host does alone."""
    return jax.tree.map(lambda array: array.addressable_data(0), tree)
