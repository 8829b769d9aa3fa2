"""A fresh environment outside the checkout, as a user has. It installs the last commit."""

import os
import subprocess
import sys
from pathlib import Path

import huggingface_hub.constants
import pytest

CHECKOUT = Path(__file__).parents[1]
UV = (sys.executable, "-m", "uv")


def create(home, python):
    """Returns a function that runs a command there, and returns what it printed."""
    if not (CHECKOUT / ".git").exists():
        pytest.skip("installs from the git repository")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    own = {"VIRTUAL_ENV": f"{home}/venv", "PATH": f"{home}/venv/bin:{os.environ['PATH']}"}
    # tabmath's cache is the test's own, but downloads need not be repeated.
    own |= {"XDG_CACHE_HOME": f"{home}/cache", "HF_HOME": huggingface_hub.constants.HF_HOME}
    uv_cache = subprocess.check_output([*UV, "cache", "dir", "--color=never"], text=True)
    own["UV_CACHE_DIR"] = uv_cache.strip()

    def run(*command):
        done = subprocess.run(
            command, cwd=home, env=inherited | own, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr[-4000:]
        return done.stdout

    run(*UV, "venv", "--seed", f"--python={python}", "venv")
    return run
