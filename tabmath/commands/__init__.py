"""The commands: flags and `main`, one module each."""
