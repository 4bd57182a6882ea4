"""One WebDriver session of the suite, and the recorder's own way of talking to it."""

from __future__ import annotations

import os
import weakref
from json import loads
from types import MethodType
from typing import Any, NamedTuple

from .channel import Json
from .steps import Locator, Search

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
SHADOW_ROOT = "shadow-6066-11e4-a52e-4f735466cecf"
_MOST_ORIGINS = 20_000
_MOST_LOGGED_ERRORS = 1000


def _script(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "scripts", name + ".js"), encoding="utf-8") as file:
        return "(\n" + file.read() + "\n)"


def _call(name: str, *helpers: str) -> str:
    return f"return {_script(name)}({', '.join(['arguments[0]', *map(_script, helpers)])})"


# Read at import, before a test can replace `open` or the file system.
_SCRIPTS = {
    "capture": _call("capture"),
    "count": _call("count", "find", "capture"),
    "elsewhere": _call("elsewhere", "find", "selector"),
    "password": _call("password"),
    "place": _call("place"),
    "selector": _call("selector"),
    "state": _call("state"),
}


class Refused(Exception):
    """The driver answered one of the recorder's commands with an error."""

    def __init__(self, response: Json) -> None:
        self.response = response
        try:
            self.code = str(loads(response["value"])["value"]["error"])
        except (KeyError, TypeError, ValueError):
            self.code = "unknown error"
        super().__init__(self.code)


class Origin(NamedTuple):
    """The find that gave an element, and the element's place among its matches."""

    search: Search
    place: int


class Frame(NamedTuple):
    reference: Any
    locators: tuple[Locator, ...]


class Browser:
    def __init__(self, driver: Any) -> None:
        # Weak, because some suites quit their browser when the driver is collected.
        self._driver = weakref.ref(driver)
        self.session_id = str(driver.session_id)
        self.capabilities: Json = getattr(driver, "caps", None) or vars(driver).get("capabilities") or {}
        self.has_quit = False
        self.frames: list[Frame] = []
        self.origins: dict[str, Origin] = {}
        self.shadow_hosts: dict[str, tuple[Locator, ...]] = {}
        # The address that was opened last and the last click since: a free guess at which page this is.
        self.route: tuple[str, object] = ("", None)
        # Entries that the recorder took from the log and owes to the suite, and the latest errors seen.
        self.owed_log: list[Json] = []
        self.log: list[Json] = []

    @property
    def is_reachable(self) -> bool:
        """False too for a stand-in, whose calls a unit test may count."""
        executor = getattr(self._driver(), "command_executor", None)
        return (
            not self.has_quit
            and "browserName" in self.capabilities
            and any(base.__name__ == "RemoteConnection" for base in type(executor).__mro__)
            and all(isinstance(getattr(executor, name, None), MethodType) for name in ("execute", "_request"))
        )

    @property
    def endpoint(self) -> str:
        executor = self._executor()
        config = getattr(executor, "_client_config", None)
        return str(config.remote_server_addr if config else executor._url)

    def _executor(self) -> Any:
        driver: Any = self._driver()
        return driver.command_executor

    def send(self, command: str, **parameters: Any) -> Any:
        """Goes below the driver object, so that no subclass, listener or wrapper of the suite notices."""
        response = self._executor().execute(command, {**parameters, "sessionId": self.session_id})
        if response.get("status"):
            raise Refused(response)
        return response.get("value")

    def run(self, script: str, argument: object = None) -> Any:
        return self.send("w3cExecuteScript", script=_SCRIPTS[script], args=[argument])

    def dialog(self) -> str | None:
        """The text of an open dialog. Nearly every other command would dismiss it."""
        try:
            return str(self.send("w3cGetAlertText") or "")
        except Refused as refusal:
            if refusal.code == "no such alert":
                return None
            raise

    def note_log(self, entries: list[Json]) -> None:
        errors = [dict(entry) for entry in entries if entry.get("level") == "SEVERE"]
        self.log = (self.log + errors)[-_MOST_LOGGED_ERRORS:]

    def frame_references(self) -> tuple[Any, ...]:
        return tuple(frame.reference for frame in self.frames)

    def within(self) -> tuple[Locator, ...]:
        return tuple(locator for frame in self.frames for locator in frame.locators)

    def remember(self, search: Search, elements: list[str]) -> None:
        if len(self.origins) > _MOST_ORIGINS:
            self.origins = dict(list(self.origins.items())[_MOST_ORIGINS // 2 :])
            self.shadow_hosts = dict(list(self.shadow_hosts.items())[-_MOST_ORIGINS // 2 :])
        for place, element in enumerate(elements):
            self.origins[element] = Origin(search, place)

    def way_to(self, element: str) -> tuple[Locator, ...] | None:
        """The test's own locators from the current document to an element, where they are enough."""
        origin = self.origins.get(element)
        if origin is None or origin.place > 0 or origin.search.parents:
            return None
        locator = origin.search.locator
        return (*locator.within[len(self.within()) :], locator.alone())
