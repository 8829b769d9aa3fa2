"""Which packages the wheel holds. The rest is in setup.cfg, which cannot add to those it finds."""

from setuptools import find_packages, setup

# These go inside the package, where `tabmath.shipped` finds them.
# The solvers for Math23K and TabMWP have narrower terms, and stay in the repository.
SOLVERS = ("tables", "english", "english_small")
SHIPPED = ("configs", "problems", *(f"checkpoints/{name}" for name in SOLVERS))
folders = {f"tabmath.experiments.{n.replace('/', '.')}": f"experiments/{n}" for n in SHIPPED}

setup(packages=[*find_packages(include=["tabmath*"]), *folders], package_dir=folders)
