"""`python -m ioihsmm.cli`."""

from . import main

main()
