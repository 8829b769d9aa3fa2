"""The same as `tabmath stats`."""

from tabmath.commands import cli

if __name__ == "__main__":
    cli.run("stats")
