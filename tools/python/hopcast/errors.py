"""What Hopcast raises."""


class Error(Exception):
    """The base of Hopcast's exceptions."""


class InputError(Error, ValueError):
    """A scenario, a file or an argument is wrong, or past a limit."""


class Deadlock(Error):
    """The simulated program cannot go on. The message says who waits for whom."""


class WrongResult(Error):
    """The checker found that a collective does not do what it must."""


class FailedPoints(UserWarning):
    """Some rows of a sweep have an `error` and no time."""
