import pytest

from tabmath.commands import cli


def error_of(command, *arguments):
    with pytest.raises(SystemExit) as raised:
        cli.run(command, arguments)
    return raised.value.code
