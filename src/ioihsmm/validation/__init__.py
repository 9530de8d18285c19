"""Recovery, cross-validation, baselines and predictive checks."""
