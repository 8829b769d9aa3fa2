"""Flax networks, and the loading of their pretrained weights."""
