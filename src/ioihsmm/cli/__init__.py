"""The `ioihsmm` command."""
