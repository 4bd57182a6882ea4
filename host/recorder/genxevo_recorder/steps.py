"""The trace of one test: its WebDriver commands, with repeats folded together."""

from __future__ import annotations

import weakref
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from . import clock
from .channel import Json
from .workspace import Line

if TYPE_CHECKING:
    from .browser import Browser

_FIRST_STEPS, _LAST_STEPS = 100, 400
_LONGEST_POLL = 6
_LOOKING = {"find", "findAll", "read", "script"}


class Locator(NamedTuple):
    by: str
    value: str
    within: tuple[Any, ...] = ()

    def to_json(self) -> Json:
        return {"by": self.by, "value": self.value, "within": [outer.to_json() for outer in self.within]}

    def alone(self) -> Locator:
        return Locator(self.by, self.value)


@dataclass(frozen=True)
class Search:
    """A find, with what it takes to make it again."""

    locator: Locator
    parents: tuple[Locator, ...]
    many: bool
    frames: tuple[Any, ...]
    root: Json | None


@dataclass(eq=False)
class Step:
    action: str
    browser: Browser
    stack: tuple[Line, ...]
    wait: object
    began: float
    search: Search | None = None
    argument: str | None = None
    condition: str | None = None
    ended: float = 0.0
    attempts: int = 1
    matches: int | None = None
    hidden: bool = False
    error: str | None = None
    # Weak, because an exception keeps the test's variables alive.
    raised: weakref.ref[BaseException] | None = None

    @property
    def missed(self) -> bool:
        return self.search is not None and self.matches == 0

    @property
    def only_looks(self) -> bool:
        return self.action in _LOOKING

    def fail(self, error: BaseException) -> None:
        self.error = type(error).__name__
        with suppress(TypeError):
            self.raised = weakref.ref(error)

    def repeats(self, other: Step) -> bool:
        return self._identity() == other._identity()

    def _identity(self) -> tuple[object, ...]:
        target = self.search and (self.search.locator, self.search.parents)
        return (self.action, self.browser, self.stack, self.wait, target, self.argument)

    def to_json(self, start: float) -> Json:
        return {
            "action": self.action,
            "locator": self.search and self.search.locator.to_json(),
            "parents": [parent.to_json() for parent in self.search.parents] if self.search else [],
            "argument": self.argument,
            "stack": [line._asdict() for line in self.stack],
            "matches": self.matches,
            "error": self.error,
            "inWait": self.wait is not None,
            "condition": self.condition,
            "attempts": self.attempts,
            "atMs": clock.milliseconds(self.began - start),
            "durationMs": clock.milliseconds(self.ended - self.began),
        }


class Trace:
    def __init__(self) -> None:
        self.start = clock.now()
        self.steps: list[Step] = []
        self.dropped = 0
        self.browser: Browser | None = None

    def add(self, step: Step) -> None:
        """A poll may go round several commands, so a step can repeat one that is a few places back."""
        for back, earlier in enumerate(reversed(self.steps[-_LONGEST_POLL:]), start=1):
            if step.repeats(earlier) and (step.only_looks or back == 1):
                step.began, step.attempts = earlier.began, earlier.attempts + 1
                self.steps[-back] = step
                return
            if not earlier.only_looks:
                break
        self.steps.append(step)
        if len(self.steps) > _FIRST_STEPS + _LAST_STEPS:
            del self.steps[_FIRST_STEPS]
            self.dropped += 1

    def latest_first(self) -> list[Step]:
        return sorted(reversed(self.steps), key=lambda step: step.ended, reverse=True)
