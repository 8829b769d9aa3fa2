"""PromptPG (Lu et al., 2023): a policy that learns which worked examples to show a model."""

import lazy_loader

# Names are imported on first use, so that prompts and strategies need no JAX.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
