"""The same as `tabmath evaluate`."""

from tabmath.commands import cli

if __name__ == "__main__":
    cli.run("evaluate")
