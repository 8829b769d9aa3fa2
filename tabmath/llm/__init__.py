"""Replies from a language model: any OpenAI-compatible server, or the embedded model."""

from tabmath.llm.client import Client
from tabmath.llm.errors import TOO_LONG, ServerError
from tabmath.llm.protocol import Given, ModelSettings, Reply

__all__ = ["TOO_LONG", "Client", "Given", "ModelSettings", "Reply", "ServerError"]
