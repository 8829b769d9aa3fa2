"""The version that every stored file carries: run folders, checkpoints, results and caches."""

from pathlib import Path

VERSION = 1
SOLVER_FILE = "solver.safetensors"  # Its presence marks a folder as a tree solver's.
SEQ2SEQ_FILE = "seq2seq.safetensors"  # And this one's, as a fine-tuned T5's or BART's.
SELECTOR_FILE = "selector.safetensors"


def check_version(version: object, path: Path) -> None:
    if version not in range(VERSION + 1):
        raise ValueError(f"{path} has format {version!r}; a newer release of tabmath wrote it.")
