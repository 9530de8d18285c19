"""IBL's training protocol: which stimulus comes next, given how the mouse has done."""

from collections import deque

import numpy as np

WINDOW, CRITERION = 50, 40  # more than 40 of the last 50 trials on each side must be correct
EARNED = (0.25, 0.125)
EASY = 0.5


class TrainingProtocol:
    """The rig of one mouse. Call `start_session`, then `present` and `record` on each trial."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.contrasts = [1.0, 0.5]
        self._rng = rng
        self._to_earn = list(EARNED)
        self._outcomes: dict[int, deque[bool]] = {side: deque(maxlen=WINDOW) for side in (-1, 1)}
        self._trials_since_earned = 0
        self._side, self._contrast = 1, 1.0
        self.start_session()

    def start_session(self) -> None:
        """Forget the last responses. Contrasts, and progress towards the next, carry over."""
        self._responses: deque[int] = deque(maxlen=10)
        self._repeat = False

    def present(self) -> tuple[int, float]:
        """The next trial's rewarded side (−1 left, +1 right) and its contrast (0…1)."""
        if self._repeat:
            left = self._responses.count(-1) / len(self._responses) if self._responses else 0.5
            self._side = 1 if self._rng.normal(left, 0.5) >= 0.5 else -1
        else:
            self._side = 1 if self._rng.random() < 0.5 else -1
            urn = self.contrasts + [contrast for contrast in self.contrasts if contrast > 0]
            self._contrast = urn[self._rng.integers(len(urn))]
        return self._side, self._contrast

    def record(self, choice: int) -> None:
        """Note the response to the trial just presented: −1, +1, or 0 for none, an error."""
        correct = choice == self._side
        if choice:
            self._responses.append(choice)
        self._repeat = not correct and self._contrast >= EASY
        if self._to_earn:
            self._earn(correct)
            return
        self._trials_since_earned += 1
        match self._trials_since_earned:
            case 200:
                self.contrasts.append(0.0625)
            case 400:
                self.contrasts.append(0.0)
            case 600:
                self.contrasts.remove(0.5)

    def _earn(self, correct: bool) -> None:
        self._outcomes[self._side].append(correct)
        if all(sum(outcomes) > CRITERION for outcomes in self._outcomes.values()):
            self.contrasts.append(self._to_earn.pop(0))
            for outcomes in self._outcomes.values():
                outcomes.clear()
