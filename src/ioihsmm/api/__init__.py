"""What `import ioihsmm` offers."""
