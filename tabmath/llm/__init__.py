"""Replies from a language model: any OpenAI-compatible server, or the embedded model."""

from tabmath.llm.client import Client
from tabmath.llm.errors import TOO_LONG, ServerError
from tabmath.llm.prompts import Given, Prompt
from tabmath.llm.protocol import ModelSettings, Reply

__all__ = ["TOO_LONG", "Client", "Given", "ModelSettings", "Prompt", "Reply", "ServerError"]
