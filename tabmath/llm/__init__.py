"""Replies from a language model: any OpenAI-compatible server, or the embedded model."""

import lazy_loader

# Names are imported on first use, so that reading the settings needs no HTTP client.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
