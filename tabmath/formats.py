"""The version that every stored file carries: run folders, checkpoints, results and caches."""

from pathlib import Path

VERSION = 2
SOLVER_FILE = "solver.safetensors"  # Its presence marks a folder as a tree solver's.
SEQ2SEQ_FILE = "seq2seq.safetensors"  # And this one's, as a fine-tuned T5's or BART's.
SELECTOR_FILE = "selector.safetensors"


def check_version(version: object, path: Path) -> None:
    if version not in range(VERSION + 1):
        raise ValueError(f"{path} has format {version!r}; a newer release of tabmath wrote it.")


def trained_file(run: str) -> str:
    """The name of the file that a run has trained, which says what kind of run it is."""
    if not Path(run).expanduser().is_dir():
        raise ValueError(f"There is no folder {run}, which --ckpt names.")
    for name in (SOLVER_FILE, SEQ2SEQ_FILE, SELECTOR_FILE):
        if (Path(run).expanduser() / name).exists():
            return name
    raise ValueError(
        f"{run} holds no trained selector, solver or model. If its training was stopped early, "
        "the same command resumes it."
    )
