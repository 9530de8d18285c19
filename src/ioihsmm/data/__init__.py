"""Sources -> trial table -> regressors."""
