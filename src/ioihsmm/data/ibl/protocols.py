"""What the name of a task's protocol says. A session of several tasks joins theirs with `/`."""

TRAINING = ("trainingChoiceWorld", "trainingPhaseChoiceWorld")
BIASED = ("biasedChoiceWorld", "ephysChoiceWorld")


def is_training(protocol: str) -> bool:
    """Whether one of its tasks is training."""
    return any(name in protocol for name in TRAINING)


def is_biased(protocol: str) -> bool:
    """Whether one of its tasks has blocks, and so ends training."""
    return any(name in protocol for name in BIASED)


def tasks(protocol: str) -> dict[int, str]:
    """Each task's protocol, by the number of its collection `alf/task_NN`."""
    return dict(enumerate(protocol.split("/")))
