"""The flagfiles and trained solvers that come with tabmath, found by name.

They are kept in the repository's `experiments` folder. A wheel holds a part of that folder inside
the package, which `setup.py` lists.
"""

from pathlib import Path

SOLVERS = ("tables", "english", "english_small", "math23k", "math23k_small", "tabmwp")
_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "experiments").is_dir() else _PACKAGE.parent
_CONFIGS, _CHECKPOINTS = "experiments/configs", "experiments/checkpoints"


def find(path: str) -> str:
    """A path under `experiments/` that leads nowhere from here leads to tabmath's own file."""
    is_ours = path.startswith("experiments/") and (_ROOT / path).exists()
    return str(_ROOT / path) if is_ours and not Path(path).exists() else path


def solver(name: str) -> Path:
    """The folder of one of `SOLVERS`, whatever the current folder holds."""
    folder = _ROOT / _CHECKPOINTS / name
    if not folder.is_dir():
        raise ValueError(
            f"The solver {name} is not installed with tabmath, since its data has narrower terms. "
            f"Copy {_CHECKPOINTS}/{name} from tabmath's repository, and give that folder."
        )
    return folder


def run_folder(given: str | Path) -> str:
    """A run's folder, or a solver's name. A trained run of that name in this folder comes first."""
    name = str(given).removeprefix(f"{_CHECKPOINTS}/")
    is_name = name in SOLVERS and not any(Path(given).glob("*.safetensors"))
    return str(solver(name) if is_name else given)


def flagfile(given: str) -> str:
    """A flagfile's path, or the name of one of ours. A file of that name comes first."""
    ours = {path.stem: path for path in sorted((_ROOT / _CONFIGS).glob("*.cfg"))}
    name = given.removeprefix(f"{_CONFIGS}/").removesuffix(".cfg")
    if Path(given).exists() and not Path(given).is_dir():
        return given
    if name not in ours:
        raise ValueError(f"There is no flagfile {given}. Those of tabmath are {', '.join(ours)}.")
    return str(ours[name])
