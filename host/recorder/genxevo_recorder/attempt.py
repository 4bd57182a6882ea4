"""One pass of a test through set-up, call and teardown."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from traceback import format_exception
from typing import Any

from . import clock, commands, failures
from .browser import Browser, Refused
from .channel import Channel, Json
from .scene import Scene
from .shots import Shots
from .steps import Step, Trace
from .tracer import Tracer
from .workspace import Workspace

_LONGEST_TEXT = 200_000


@dataclass
class Capture:
    """What was seen when an exception was on its way out of the test."""

    error: BaseException | None
    trace: Trace
    step: Step | None
    scene: Scene | None


class Attempt:
    def __init__(self, test_id: str, channel: Channel, workspace: Workspace, tracer: Tracer) -> None:
        self.test_id = test_id
        self.phase = "setup"
        self.reports: list[Any] = []
        # Whether anything was raised, whatever a hook of the suite made of the report afterwards.
        self.raised = False
        self.capture: Capture | None = None
        # The exception that the suite's own report hooks are handling, in which some quit the browser.
        self.being_reported: BaseException | None = None
        self.before_hold: Callable[[], object] = lambda: None
        self._channel, self._workspace, self._tracer = channel, workspace, tracer
        self._trace = tracer.trace = Trace()
        self._is_watched = test_id in channel.settings["watched"]
        tracer.sightings.scope = test_id if self._is_watched else None
        self._shots = tracer.shots = Shots(self._is_watched)
        self._failure: Json | None = None
        self._is_certain = self._has_held = self._body_has_ended = False
        self._final_screenshot: str | None = None

    def before_command(self, browser: Browser, command: str, step: Step | None) -> None:
        """Captures a failure that pytest has yet to hear of, before the clean-up changes its page."""
        closes = command in ("quit", "close")
        if self._failure or not (closes or (step and _changes_page(step))):
            return
        error = sys.exc_info()[1] if command == "quit" else failures.unwinding()
        error = self.being_reported or error
        if error is None and self.phase == "teardown":
            error = failures.kept_by_teardown()
        if error is not None and failures.is_failure(error):
            # The test may still catch it, so it is only made to wait where the page is about to go.
            self._capture(error, linger=closes or command in commands.NAVIGATIONS)
            if command == "quit":
                self.hold()
        elif command == "quit" and self.phase == "call":
            self._look_last()

    def _look_last(self) -> None:
        self._tracer.catch_up()
        browser = self._trace.browser
        if self._is_watched and not self._body_has_ended and browser and browser.is_reachable:
            with suppress(Refused):
                self._final_screenshot = browser.send("screenshot") if browser.dialog() is None else None

    def end_body(self) -> None:
        self._look_last()
        self._body_has_ended = True

    def fail(self, error: BaseException | None) -> None:
        """The test has failed for certain."""
        if not self._is_certain:
            self._capture(error, linger=True)
            self._is_certain = True

    def report(self, report: Any, error: BaseException | None) -> None:
        self.reports.append(report)
        self.being_reported = None
        self.raised = self.raised or error is not None
        if report.failed and self._failure is None:
            self.fail(error)
            self._failure = self._describe(error, report.when, report.longreprtext)
            self.hold()
        elif report.when == "call" and report.passed:
            self.end_body()

    def _capture(self, error: BaseException | None, linger: bool) -> None:
        known = self.capture
        if self._is_certain or (known and any(link is known.error for link in failures.chain(error))):
            return
        step = failures.causing_step(error, self._trace, self._workspace) if error else None
        browser = step.browser if step else self._trace.browser
        miss = step or failures.last_miss(self._trace)
        if miss and not ((miss.missed or miss.hidden) and miss.browser is browser):
            miss = None
        with clock.alarm_paused():
            scene = Scene(browser, self._trace.start, miss, linger) if browser else None
        self.capture = Capture(error, self._trace, step, scene)

    def _describe(self, error: BaseException | None, phase: str, report: str) -> Json:
        if error is None:
            failure = {"phase": phase, "message": report.strip().split("\n")[0]}
        else:
            failure = failures.describe(error, phase, self._workspace)
        return {
            **failure,
            "message": failure["message"][:_LONGEST_TEXT],
            "report": _without_driver_stack(report),
        }

    def hold(self) -> None:
        capture = self.capture
        if not self._channel.settings["hold"] or self._has_held or capture is None or capture.scene is None:
            return
        browser, error = capture.scene.browser, capture.error
        if not browser.is_reachable:
            return
        self._has_held = True
        self.before_hold()
        text = "".join(format_exception(type(error), error, error.__traceback__)) if error else ""
        failure = self._failure or self._describe(error, self.phase, text)
        outcome = "failed" if failure["phase"] == "call" else "errored"
        with clock.alarm_paused():
            self._channel.ask(
                "hold",
                test=self._document(outcome, failure),
                endpoint=browser.endpoint,
                sessionId=browser.session_id,
                capabilities=browser.capabilities,
            )

    def outcome(self) -> tuple[str, str | None]:
        """The outcome, and the reason for a skip or an expected failure."""
        failed = {report.when for report in self.reports if report.failed}
        if failed:
            return "errored" if failed <= {"setup", "teardown"} else "failed", None
        # A subtest reports as a call too, and the test's own report comes last.
        deciding = [report for report in self.reports if report.when == "call" or report.skipped]
        if not deciding:
            return "skipped", "The test's body did not run."
        report = deciding[-1]
        if hasattr(report, "wasxfail"):
            return "xfailed" if report.skipped else "xpassed", str(report.wasxfail) or None
        if report.skipped:
            reason = report.longrepr[-1] if isinstance(report.longrepr, (tuple, list)) else report.longrepr
            return "skipped", str(reason).removeprefix("Skipped: ")
        return (
            ("passed", None) if report.passed else ("failed", f"The test was reported as '{report.outcome}'.")
        )

    def result(self) -> Json:
        outcome, reason = self.outcome()
        failure = None
        if outcome in ("failed", "errored"):
            # A plugin that runs the test in another process, or fails it later, leaves only its report.
            report = next((report for report in self.reports if report.failed), self.reports[-1])
            failure = self._failure or self._describe(None, report.when, report.longreprtext)
        document = self._document(outcome, failure)
        return {**document, "message": reason or document["message"], "raised": self.raised}

    def _document(self, outcome: str, failure: Json | None) -> Json:
        capture = self.capture if failure else None
        trace, scene = (capture.trace, capture.scene) if capture else (self._trace, None)
        if failure and capture and capture.step in trace.steps:
            failure = {**failure, "step": trace.steps.index(capture.step)}
        return {
            "outcome": outcome,
            "durationMs": clock.milliseconds(clock.now() - self._trace.start),
            "message": failure and _headline(failure),
            "record": {
                "id": self.test_id,
                "steps": [step.to_json(trace.start) for step in trace.steps],
                "droppedSteps": trace.dropped,
                "failure": failure,
                "scene": scene and scene.facts,
            },
            "page": scene and scene.page,
            "shots": [] if failure else self._shots.to_json(),
            "screenshot": scene.screenshot if scene else None if failure else self._final_screenshot,
        }

    def first_failure(self) -> str:
        return _headline(self._failure) if self._failure else "a failure"

    def inherit(self, capture: Capture) -> None:
        """A shared fixture fails once, and pytest raises that same exception for each of its later tests."""
        self.capture, self._is_certain, self._has_held = capture, True, True


def _headline(failure: Json) -> str:
    return ": ".join(filter(None, [failure.get("exception"), failure["message"]]))


def _changes_page(step: Step) -> bool:
    return step.action in ("click", "type", "clear", "navigate", "switchWindow") or (
        step.action == "alert" and step.argument != "text"
    )


def _without_driver_stack(report: str) -> str:
    """Leaves out the native frames that chromedriver and geckodriver append to each error."""
    lines, in_stack = [], False
    for line in report.split("\n"):
        is_frame = in_stack and any(mark in line for mark in ("0x", "@chrome://", "@resource://"))
        in_stack = is_frame or line.lstrip("E").strip() == "Stacktrace:"
        if not in_stack:
            lines.append(line)
    text = "\n".join(lines)
    half = _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]}\n…\n{text[-half:]}"
