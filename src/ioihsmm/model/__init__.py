"""Priors, durations, and simulation of animals and of the task."""
