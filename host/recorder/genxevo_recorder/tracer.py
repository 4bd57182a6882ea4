"""Turns the suite's WebDriver commands into steps."""

from __future__ import annotations

import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from types import FrameType
from typing import Any

from . import clock, commands
from .browser import ELEMENT, SHADOW_ROOT, Browser, Frame, Refused
from .channel import Channel, Json
from .passwords import MASK, Passwords
from .shots import Shots
from .sightings import Sightings
from .steps import Locator, Search, Step, Trace
from .workspace import Workspace, frames_from

__tracebackhide__ = True

_LONGEST_ARGUMENT = 500
# Had the recorder not asked first, the test's own command would have got this error.
_OWED_TO_THE_TEST = {"unexpected alert open", "timeout"}


def wait_of(frame: FrameType) -> object:
    """Names the call of `WebDriverWait` that a frame runs, if it runs one."""
    if frame.f_code.co_name in ("until", "until_not") and frame.f_code.co_filename.endswith("wait.py"):
        return (id(frame), frame.f_locals.get("end_time"))
    return None


def _condition_of(wait: FrameType) -> str:
    """Such as `visibility_of_element_located`, which returns the function that is polled."""
    polled = wait.f_locals.get("method")
    names = str(getattr(polled, "__qualname__", type(polled).__name__)).split(".<locals>.")
    name = names[-2] if len(names) > 1 and names[-1] != "<lambda>" else names[-1]
    return f"not {name}" if wait.f_code.co_name == "until_not" else name


def _id_of(element: object) -> str | None:
    found = element.get(ELEMENT) if isinstance(element, dict) else getattr(element, "_id", element)
    return found if isinstance(found, str) else None


@dataclass
class _Command:
    name: str
    parameters: Json
    browser: Browser
    element: str | None
    step: Step | None = None
    way_to_element: tuple[Locator, ...] = ()
    refusal: Json | None = None


class Tracer:
    def __init__(self, channel: Channel, workspace: Workspace) -> None:
        self.trace = Trace()
        self.sightings = Sightings()
        self.shots = Shots(wanted=False)
        # Called before each command, while the page is still as the test left it.
        self.before_command: Callable[[Browser, str, Step | None], None] = lambda *_: None
        self._channel = channel
        self._workspace = workspace
        self._passwords = Passwords(channel)
        self._browsers: weakref.WeakValueDictionary[str, Browser] = weakref.WeakValueDictionary()
        self._written = threading.local()

    def find(self, original: Callable[..., Any], searcher: Any, *arguments: Any, **named: Any) -> Any:
        """Stands around `find_element` and `find_elements`, which rewrite the locator before they send it."""
        by = arguments[0] if arguments else named.get("by", "id")
        value = arguments[1] if len(arguments) > 1 else named.get("value")
        self._written.locator = (by, value)
        try:
            return original(searcher, *arguments, **named)
        except Exception as error:
            if self._written.locator:
                with self._channel:
                    self._refused_by_selenium(searcher, original.__name__ == "find_elements", error)
            raise
        finally:
            self._written.locator = None

    def execute(self, original: Callable[..., Any], driver: Any, *arguments: Any, **named: Any) -> Any:
        """Stands around `WebDriver.execute`, through which every command passes."""
        command = None
        with self._channel:
            command = self._begin(driver, *arguments, **named)
        if command is None:
            return original(driver, *arguments, **named)
        try:
            if command.refusal:
                driver.error_handler.check_response(command.refusal)
            response = original(driver, *arguments, **named)
        except BaseException as error:
            with self._channel:
                self._end(command, error)
            raise
        with self._channel:
            self._follow(command, response)
            self._end(command, None)
        return response

    def catch_up(self) -> None:
        """For the moments at which no command of the test follows that would meet a dialog."""
        for browser in self.sightings.waiting_browsers().union(self.shots.waiting):
            with suppress(Refused):
                if browser.is_reachable and browser.dialog() is None:
                    self._read_waiting(browser)

    def _read_waiting(self, browser: Browser) -> None:
        self.sightings.read_waiting(browser)
        self.shots.take_waiting(browser)

    def _browser(self, driver: Any) -> Browser:
        browser = self._browsers.get(driver.session_id)
        if browser is None:
            browser = self._browsers[driver.session_id] = Browser(driver)
            # Keeps what is known about a session for as long as its driver lives.
            weakref.finalize(driver, lambda _: None, browser).atexit = False
        return browser

    def _begin(self, driver: Any, driver_command: object, params: Json | None = None) -> _Command | None:
        name, parameters = driver_command, dict(params or {})
        if not isinstance(name, str) or not isinstance(getattr(driver, "session_id", None), str):
            return None
        browser = self._browser(driver)
        command = _Command(name, parameters, browser, _id_of(commands.subject(name, parameters)))
        command.step = self._step(command)
        with self._channel:
            self.before_command(browser, name, command.step)
        self.trace.browser = browser
        with self._channel:
            self._ask_first(command)
        if command.step:
            command.step.began = clock.now()
        return command

    def _step(self, command: _Command) -> Step | None:
        described = commands.describe(command.name, command.parameters)
        if described is None:
            return None
        # Not this frame, which would then refer to itself and keep the variables of the test alive.
        frames = list(frames_from(sys._getframe(1)))
        stack = self._workspace.lines((frame, frame.f_lineno) for frame in frames)
        step = Step(described[0], command.browser, stack, None, clock.now(), argument=described[1])
        waiting = next(filter(wait_of, frames), None)
        if waiting:
            step.wait, step.condition = wait_of(waiting), _condition_of(waiting)
        if command.name in commands.FINDS:
            step.search = self._search(command)
        elif command.element in command.browser.origins:
            step.search = command.browser.origins[command.element].search
        if command.name == "sendKeysToElement":
            step.argument = MASK
        return step

    def _search(self, command: _Command) -> Search | None:
        browser, parameters = command.browser, command.parameters
        written, self._written.locator = getattr(self._written, "locator", None), None
        by, value = written or (parameters.get("using"), parameters.get("value"))
        by = getattr(by, "value", by)
        if not isinstance(by, str) or by not in commands.STRATEGIES or not isinstance(value, str):
            return None
        within, root = browser.within(), None
        parents: tuple[Locator, ...] = ()
        if "shadowId" in parameters:
            root = {SHADOW_ROOT: parameters["shadowId"]}
            within += browser.shadow_hosts.get(parameters["shadowId"], ())
        elif command.element:
            root = {ELEMENT: command.element}
            if command.element in browser.origins:
                outer = browser.origins[command.element].search
                within, parents = outer.locator.within, (*outer.parents, outer.locator)[-8:]
        many = commands.FINDS[command.name] == "findAll"
        return Search(Locator(by, value, within), parents, many, browser.frame_references(), root)

    def _refused_by_selenium(self, searcher: Any, many: bool, error: Exception) -> None:
        """Selenium refuses some locators, such as a compound class name, without sending a command."""
        driver = vars(searcher).get("_parent") or vars(searcher).get("session") or searcher
        element = None if driver is searcher else _id_of(searcher)
        command = _Command("findElements" if many else "findElement", {}, self._browser(driver), element)
        command.step = self._step(command)
        self.trace.browser = command.browser
        self._end(command, error)

    def _ask_first(self, command: _Command) -> None:
        browser, element, step = command.browser, command.element, command.step
        if command.name in ("quit", "close", "switchToWindow"):
            self.catch_up()
        if step is None or command.name not in commands.MEETS_DIALOGS or not browser.is_reachable:
            return
        if element and (not step.only_looks or step.argument == "text"):
            self.sightings.acted_on(element)
        questions: list[Callable[[], object]] = [lambda: self._read_waiting(browser)]
        if element and command.name in ("sendKeysToElement", "switchToFrame", "getShadowRoot"):
            questions.append(lambda: self._ask_about(command, step, element))
        keys = commands.keys_pressed(command.name, command.parameters)
        if keys:
            questions.append(lambda: self._passwords.shown(browser, element, keys))
        for question in questions:
            try:
                question()
            except Refused as refusal:
                if refusal.code in _OWED_TO_THE_TEST:
                    command.refusal = refusal.response
                    return

    def _ask_about(self, command: _Command, step: Step, element: str) -> None:
        browser = command.browser
        if command.name == "sendKeysToElement":
            step.argument = self._passwords.shown(browser, element, str(command.parameters.get("text")))
            return
        command.way_to_element = browser.way_to(element) or tuple(
            Locator("css selector", selector) for selector in browser.run("selector", {ELEMENT: element})
        )

    def _follow(self, command: _Command, response: Json) -> None:
        """Learns from a command that succeeded."""
        name, browser, step = command.name, command.browser, command.step
        value: Any = response.get("value")
        if name == "getLog" and command.parameters.get("type") == "browser":
            browser.note_log(value)
            response["value"], browser.owed_log = browser.owed_log + value, []
        if step is None:
            return
        if name in commands.FINDS:
            elements = list(filter(None, map(_id_of, value if isinstance(value, list) else [value])))
            step.matches = len(elements)
            if step.search and elements:
                browser.remember(step.search, elements)
                self.sightings.found(browser, step.search, elements[0], len(elements))
                self.shots.found(browser, step.search.locator, elements[0])
        elif type(value).__name__ == "ShadowRoot" and command.element:
            browser.shadow_hosts[value._id] = command.way_to_element or browser.way_to(command.element) or ()
        elif step.argument == "displayed":
            step.hidden = value is False
        elif name == "switchToFrame":
            self._switch_frame(command, step)
        elif name == "switchToParentFrame":
            del browser.frames[-1:]
        elif step.action in ("navigate", "switchWindow"):
            browser.frames.clear()
        self._update_route(command, step)

    def _switch_frame(self, command: _Command, step: Step) -> None:
        target, frames = command.parameters.get("id"), command.browser.frames
        if command.element:
            frames.append(Frame({ELEMENT: command.element}, command.way_to_element))
        elif isinstance(target, int):
            step.argument = str(target)
            frames.append(Frame(target, (Locator("xpath", f"(//iframe | //frame)[{target + 1}]"),)))
        else:
            step.argument = "top"
            frames.clear()

    def _update_route(self, command: _Command, step: Step) -> None:
        browser = command.browser
        if command.name == "get":
            address = str(step.argument).split("?")[0]
            browser.route = ("".join(letter for letter in address if not letter.isdigit()), None)
        elif step.action == "click" or (step.action == "type" and "{ENTER}" in (step.argument or "")):
            browser.route = (browser.route[0], step.search and step.search.locator)
        elif step.action in ("navigate", "switchWindow"):
            browser.route = (browser.route[0], step.argument)

    def _end(self, command: _Command, error: BaseException | None) -> None:
        if command.name == "quit":
            command.browser.has_quit = True
        step = command.step
        if step is None:
            return
        step.ended = clock.now()
        step.argument = step.argument and step.argument[:_LONGEST_ARGUMENT]
        if error is not None:
            step.fail(error)
            if command.name in commands.FINDS and step.error == "NoSuchElementException":
                step.matches = 0
        self.trace.add(step)
