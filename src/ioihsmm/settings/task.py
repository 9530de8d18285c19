"""What an animal can do on a trial. It follows from the settings of the data and the model."""

from dataclasses import dataclass

MAX_OPTIONS = 12


@dataclass(frozen=True)
class Task:
    """Two sides, go or no-go, or `options`. Go and no-go are coded as right and left are.

    Attributes:
        options: `data.options`.
        repeats: Whether the option that was chosen last is available.
        omissions: Whether each state has a probability of responding.
    """

    options: tuple[str, ...] = ()
    go_nogo: bool = False
    repeats: bool = True
    omissions: bool = False

    @property
    def has_sides(self) -> bool:
        """Whether it is left against right, so that a bias and a psychometric function exist."""
        return not (self.options or self.go_nogo)

    @property
    def codes(self) -> tuple[int, ...]:
        """Each response's value in `Animal.choice`, where 0 is none."""
        return tuple(range(1, len(self.options) + 1)) or (-1, 1)

    @property
    def names(self) -> tuple[str, ...]:
        """Each response's name, in the order of `codes`."""
        return self.options or (("nogo", "go") if self.go_nogo else ("left", "right"))

    @property
    def columns(self) -> dict[str, int]:
        """The probabilities that tables give, each with its response's position in `codes`."""
        if self.options:
            return {f"p_choice_{name}": position for position, name in enumerate(self.options)}
        return {f"p_{self.names[1]}": 1}

    @property
    def biases(self) -> tuple[str, ...]:
        """Each option's own regressor. A colon would read as an interaction."""
        return tuple(f"bias_{name.replace(':', '/')}" for name in self.options)
