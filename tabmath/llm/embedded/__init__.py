"""A Llama-architecture model in this process, behind an httpx transport."""
