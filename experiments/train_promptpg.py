"""The same as `tabmath train-promptpg`."""

from tabmath.commands import cli

if __name__ == "__main__":
    cli.run("train_promptpg")
