"""Fetching a model's files from the Hugging Face hub, and saying why that fails."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import huggingface_hub.utils
from huggingface_hub import constants, errors

from tabmath import progress

_LONGEST_TIMEOUT = 86_400  # Seconds.


class _SlowDownloadsOnly(huggingface_hub.utils.tqdm):
    """The hub would draw a bar even to find that it has every file already."""

    def __init__(self, *args: Any, **options: Any) -> None:
        hidden = {} if progress.is_watched() else {"disable": True}
        super().__init__(*args, **{**options, "delay": 1, **hidden})


def limit_timeout() -> None:
    """Behind some proxies HF_HUB_ETAG_TIMEOUT is set to decades, which overflows in httpcore2."""
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_TIMEOUT)


def download(name: str, patterns: Sequence[str], revision: str | None) -> Path:
    """The folder of that commit, or else of the newest, with the files that match."""
    limit_timeout()
    try:
        return Path(
            huggingface_hub.snapshot_download(
                name, revision=revision, allow_patterns=[*patterns], tqdm_class=_SlowDownloadsOnly
            )
        )
    except (OSError, errors.HTTPError, errors.HFValidationError) as error:
        raise ValueError(_explained(name, error)) from error


def downloaded(name: str, file: str, revision: str | None) -> Path | None:
    """The same folder, if it has that file and the configuration already. It makes no request."""
    try:
        kept = huggingface_hub.try_to_load_from_cache(name, file, revision=revision)
    except errors.HFValidationError:
        return None
    if isinstance(kept, str) and Path(kept).with_name("config.json").exists():
        return Path(kept).parent
    return None


def _explained(name: str, error: Exception) -> str:
    causes = (error, error.__cause__)
    detail = next(iter(str(error).strip().splitlines()), type(error).__name__)
    if any(isinstance(cause, errors.GatedRepoError) for cause in causes):
        return (
            f"The model {name!r} is gated. Ask for access on its page on the Hugging Face hub, and "
            "then give your token with `hf auth login` or HF_TOKEN."
        )
    broke_off = not isinstance(error, OSError | errors.HFValidationError)
    if broke_off or isinstance(error, errors.IncompleteSnapshotError) or "Consistency" in detail:
        return f"The download of {name!r} was interrupted. The same command resumes it. {detail}"
    return (
        f"The model {name!r} is not a folder, and could not be fetched from the Hugging Face hub: "
        f"{detail}"
    )
