"""Slow, plain computations against which the sampler is tested."""
