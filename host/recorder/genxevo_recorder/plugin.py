"""The pytest hooks. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import atexit
import os
import sys
from collections.abc import Callable, Generator
from typing import Any

import pytest

from . import failures, patches
from .attempt import Attempt, Capture
from .browser import Browser
from .channel import Channel
from .steps import Step
from .tracer import Tracer
from .workspace import Workspace

__tracebackhide__ = True

_SHARED_FAILURES_KEPT = 8


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> Generator[None, Any, None]:
    folder = os.getcwd()
    if folder in sys.path:
        # After what the suite's `pythonpath` setting has put in front, as under `python -m pytest`.
        del sys.path[max(place for place, entry in enumerate(sys.path) if entry == folder)]
        ours = os.path.dirname(os.path.dirname(__file__))
        sys.path.insert(sys.path.index(ours) if ours in sys.path else 0, folder)
    yield


def pytest_configure(config: Any) -> None:
    address = os.environ.get("GENXEVO_RECORDER")
    if address:
        config.pluginmanager.register(Recorder(config, Channel(address)), "genxevo-recorder")


class Recorder:
    """Runs in pytest's own process and in each xdist worker; whichever runs a test reports it."""

    def __init__(self, config: Any, channel: Channel) -> None:
        self._config, self._channel = config, channel
        self._workspace = Workspace(channel.settings["roots"])
        self._tracer = Tracer(channel, self._workspace)
        self._tracer.before_command = self._before_command
        self._ids: dict[object, str] = {}
        self._attempts: list[Attempt] = []
        self._logged: list[Any] = []
        self._failed_set_ups: list[Capture] = []
        patches.install(channel, self._tracer, self._around_unittest_part)
        self._workspace.watch_writes(lambda path: channel.send("wrote", path=path))
        atexit.register(channel.close)

    def _test_id(self, node_id: str, file: object = None) -> str:
        path, separator, rest = node_id.partition("::")
        root = getattr(self._config, "rootpath", None) or self._config.rootdir
        return (self._workspace.path(os.path.join(root, str(file or path))) or path) + separator + rest

    def _before_command(self, browser: Browser, command: str, step: Step | None) -> None:
        if self._attempts:
            self._attempts[-1].before_command(browser, command, step)

    def _around_unittest_part(self, original: Callable[..., Any], case: Any, *arguments: Any) -> Any:
        try:
            result = original(case, *arguments)
        except BaseException as error:
            with self._channel:
                is_expected = getattr(case._outcome, "expecting_failure", False)
                if self._attempts and failures.is_failure(error) and not is_expected:
                    self._attempts[-1].fail(error)
                    self._attempts[-1].hold()
            raise
        with self._channel:
            if self._attempts and original.__name__ == "_callTestMethod":
                self._attempts[-1].end_body()
        return result

    def _begin_attempt(self, item: Any) -> Attempt:
        self._tracer.sightings.end_test(passed=False)
        test_id = self._ids.get(item) or self._test_id(item.nodeid)
        attempt = Attempt(test_id, self._channel, self._workspace, self._tracer)
        cancel_timeout = getattr(self._config.hook, "pytest_timeout_cancel_timer", None)
        if cancel_timeout:
            attempt.before_hold = lambda: cancel_timeout(item=item)
        self._attempts.append(attempt)
        return attempt

    def pytest_itemcollected(self, item: Any) -> None:
        # Taken now, because some suites rewrite node ids for display into ones that select nothing.
        with self._channel:
            self._ids[item] = self._test_id(item.nodeid, getattr(item, "path", None))

    def pytest_collectreport(self, report: Any) -> None:
        with self._channel:
            if report.failed:
                path = self._test_id(report.nodeid)
                self._channel.send("collectionError", path=path, message=report.longreprtext[-20_000:])

    def pytest_collection_finish(self, session: Any) -> None:
        with self._channel:
            self._channel.send("collected", count=len(session.items))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        self._logged = []
        outcome = yield
        with self._channel:
            # An interrupted test has no result.
            if outcome.excinfo is None:
                self._send_result(item)
        self._attempts = []

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: Any) -> Generator[None, Any, None]:
        with self._channel:
            self._channel.send("started", id=self._begin_attempt(item).test_id)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        if self._attempts and call.excinfo:
            self._attempts[-1].being_reported = call.excinfo.value
        outcome = yield
        with self._channel:
            if outcome.excinfo is None and self._attempts:
                self._note_report(
                    self._attempts[-1], outcome.get_result(), call.excinfo and call.excinfo.value
                )

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self) -> Generator[None, Any, None]:
        if self._attempts:
            self._attempts[-1].phase = "teardown"
        yield

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not self._config.pluginmanager.has_plugin("dsession"):
            self._logged.append(report)

    def _note_report(self, attempt: Attempt, report: Any, error: BaseException | None) -> None:
        if report.when != "setup":
            attempt.report(report, error)
            return
        shared = next((known for known in self._failed_set_ups if error and known.error is error), None)
        if shared:
            attempt.inherit(shared)
        attempt.report(report, error)
        attempt.phase = "call"
        if report.failed and attempt.capture and not shared:
            self._failed_set_ups = [*self._failed_set_ups, attempt.capture][-_SHARED_FAILURES_KEPT:]

    def _send_result(self, item: Any) -> None:
        attempt = self._attempts[-1] if self._attempts else self._begin_attempt(item)
        attempt.reports = attempt.reports or self._logged
        if not attempt.reports:
            return
        result = attempt.result()
        reruns = len(self._attempts) - 1
        if reruns and result["message"] is None:
            result["message"] = f"Passed only on a rerun, after {self._attempts[0].first_failure()}"
        sightings = self._tracer.sightings.end_test(passed=result["outcome"] == "passed")
        self._channel.send("test", **result, reruns=reruns, sightings=sightings)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any) -> None:
        with self._channel:
            attempt = Attempt(self._test_id(crashitem), self._channel, self._workspace, self._tracer)
            attempt.reports = [report]
            self._channel.send("test", **attempt.result())

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        with self._channel:
            if not hasattr(self._config, "workerinput"):
                self._channel.send("finished")
