"""Draws -> diagnostics, states, saved fits."""
