"""Markov chain Monte Carlo for the model: Cython kernels behind one driver."""
