"""What the package tells a user about their input."""


class InputError(ValueError):
    """A mistake in a table, a setting or a path. The command prints it and exits with 2."""

    def _render_traceback_(self) -> list[str]:
        """A notebook shows this, where a page of our own code would bury the message."""
        return [f"InputError: {self}"]


class InputWarning(UserWarning):
    """Input that can be fitted, but probably does not mean what its author intended."""


class ConvergenceWarning(UserWarning):
    """A fit whose chains have not converged, so that its states may change with the seed."""
