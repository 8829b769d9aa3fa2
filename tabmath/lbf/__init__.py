"""Learning by Fixing (Hong et al., 2021): a tree solver that learns from final answers alone."""

import lazy_loader

# Names are imported on first use, so that reading the settings needs no JAX.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
