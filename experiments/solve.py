"""The same as `tabmath solve`."""

from tabmath.commands import cli

if __name__ == "__main__":
    cli.run("solve")
