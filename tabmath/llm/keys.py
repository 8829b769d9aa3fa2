"""Which secrets, if any, go to which server. They are read only from the environment."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import httpx

API_VERSION = "api-version"
_SHORTEST_SECRET = 8  # Shorter keys are placeholders such as "x", and appear in honest replies.
_HEADER_NAME = re.compile(r"(?i)(?!(host|content-length|transfer-encoding)$)[a-z0-9_-]+")
_ORDINARY_WORD = re.compile(r"[A-Za-z][a-z]{,14}")


class Credentials(NamedTuple):
    headers: dict[str, str]
    key: str | None = None

    def __repr__(self) -> str:
        return f"Credentials for {', '.join(self.headers)}"

    def blanked(self, text: str) -> str:
        """Some servers repeat a secret, most often in the error that rejects it."""
        return _blanked(text, self._secrets)

    def blanked_reply(self, text: str, prompt: str) -> str:
        """A header may also name a team, say, and a word of an honest reply must stay."""
        is_word = _ORDINARY_WORD.fullmatch
        secrets = (s for s in self._secrets if s == self.key or not (is_word(s) or s in prompt))
        return _blanked(text, secrets)

    @property
    def _secrets(self) -> list[str]:
        """With the token alone, of a value such as "Bearer TOKEN"."""
        found = (part for value in self.headers.values() for part in (value.split()[-1], value))
        return [secret for secret in found if len(secret) >= _SHORTEST_SECRET]


def _blanked(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[key]")
    return text


def check_base_url(base_url: str, api_version: str | None = None) -> "httpx.URL":
    """Refuses a URL that could carry a key, since URLs are written to logs and run folders.

    Its only query is Azure's version.
    """
    import httpx  # Only a command that calls a model waits for it.

    try:
        url = httpx.URL(base_url)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.userinfo or url.fragment or set(url.params) - {API_VERSION}:
        raise ValueError(
            f"base_url may not hold a user name, password or query other than {API_VERSION}. Put "
            "the key in an environment variable, and name that with --api_key_env."
        )
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("base_url must be a full URL, such as http://localhost:8080/v1.")
    if api_version and url.params.get(API_VERSION, api_version) != api_version:
        raise ValueError(f"base_url has another {API_VERSION} than {api_version}.")
    return url.copy_set_param(API_VERSION, api_version) if api_version else url


def credentials(
    url: "httpx.URL", api_key_env: str | None, header_env: Mapping[str, str] | None
) -> Credentials:
    """`header_env` has the variable that holds each header's value."""
    key, headers = read_key(url, api_key_env), {}
    if key:  # Azure reads a key from the second, and a token from the first.
        headers = {"Authorization": f"Bearer {key}"}
        headers |= {"api-key": key} if API_VERSION in url.params else {}
    own = read_headers(header_env or {})
    kept = {n: value for n, value in headers.items() if n.lower() not in map(str.lower, own)}
    return Credentials(kept | own, key)


def read_key(url: "httpx.URL", variable: str | None) -> str | None:
    """The key in the named variable. Unless it is named, OPENAI_API_KEY goes to OpenAI alone."""
    if not variable:
        if (url.scheme, url.host) != ("https", "api.openai.com"):
            return None
        variable = "OPENAI_API_KEY"
    key = read_variable(variable, "--api_key_env", "key")
    if not re.fullmatch(r"[!-~]+", key):
        raise ValueError(f"The key in {variable} has spaces or characters that no key has.")
    return key


def header_variables(listed: Iterable[str] | None) -> dict[str, str]:
    """From texts such as X-Team-Token=TEAM_TOKEN."""
    parts = (item.partition("=") for item in listed or ())
    return {name.strip(): variable.strip() for name, _, variable in parts}


def read_headers(header_env: Mapping[str, str]) -> dict[str, str]:
    headers = {}
    for name, variable in header_env.items():
        if not (_HEADER_NAME.fullmatch(name) and variable):
            raise ValueError(
                "--header_env takes a header of your own and the variable that holds its value, "
                "as in X-Team-Token=TEAM_TOKEN."
            )
        headers[name] = read_variable(variable, "--header_env", "value")
        if not re.fullmatch(r"[ -~]+", headers[name]):
            raise ValueError(f"The value in {variable} has characters that no header may have.")
    return headers


def read_variable(variable: str, flag: str, thing: str) -> str:
    if value := os.environ.get(variable, "").strip():
        return value
    # People paste the secret itself here, so repeat only what looks like a variable's name.
    shown = variable if re.fullmatch(r"[A-Z]+(_[A-Z0-9]{1,12})+", variable) else "of that name"
    raise ValueError(
        f"No environment variable {shown} is set. {flag} takes the name of the variable that "
        f"holds the {thing}, not the {thing}."
    )
