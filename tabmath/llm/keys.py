"""Which key, if any, goes to which server."""

import os
import re

import httpx


def check_base_url(base_url: str) -> httpx.URL:
    """Refuses a URL that could carry a key, since URLs are written to logs and run folders."""
    try:
        url = httpx.URL(base_url)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.userinfo or url.query or url.fragment:
        raise ValueError(
            "base_url may not hold a user name, password or query. Put the key in an "
            "environment variable, and name that with --api_key_env."
        )
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("base_url must be a full URL, such as http://localhost:8080/v1.")
    return url


def read_key(url: httpx.URL, variable: str | None) -> str | None:
    """The key in the named variable. Unless it is named, OPENAI_API_KEY goes to OpenAI alone."""
    if not variable:
        if (url.scheme, url.host) != ("https", "api.openai.com"):
            return None
        variable = "OPENAI_API_KEY"
    key = os.environ.get(variable, "").strip()
    if not key:
        # People paste the key itself here, so repeat only what looks like a variable's name.
        shown = variable if re.fullmatch(r"[A-Z]+(_[A-Z0-9]{1,12})+", variable) else "of that name"
        raise ValueError(
            f"No environment variable {shown} is set. --api_key_env takes the name of the "
            "variable that holds the key, not the key."
        )
    if not re.fullmatch(r"[!-~]+", key):
        raise ValueError(f"The key in {variable} has spaces or characters that no key has.")
    return key
