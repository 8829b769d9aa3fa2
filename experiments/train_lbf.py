"""The same as `tabmath train-lbf`."""

from tabmath.commands import cli

if __name__ == "__main__":
    cli.run("train_lbf")
