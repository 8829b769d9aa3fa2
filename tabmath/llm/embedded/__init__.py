"""A Llama or Qwen model in this process, behind an httpx transport."""
