"""The PromptPG paper's fine-tuned baselines: UnifiedQA, which is a T5, and TAPEX, a BART."""

import lazy_loader

# Names are imported on first use, so that a command can read the settings without JAX.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
