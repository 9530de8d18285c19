"""Every rule runs one function of `ioihsmm.study` through this script."""

from ioihsmm.study.steps import main

main()
