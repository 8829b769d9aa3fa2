"""Text to and from a terminal whose locale may lack some of its characters."""

import sys


def show(text: object) -> None:
    """Prints it, with escapes for what the terminal's encoding cannot hold."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(str(text).encode(encoding, "backslashreplace").decode(encoding))


def typed(argument: str) -> str:
    """Reads as UTF-8 the bytes of an argument that the locale could not decode."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")
