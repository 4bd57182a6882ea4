"""Captures the browser as a failing test left it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from json import dumps, loads
from typing import Any

from . import clock
from .browser import ELEMENT, Browser, Refused
from .channel import Json
from .logs import Activity
from .steps import Locator, Search, Step

_SECOND_LOOK_SECONDS = 2.0
_PATIENCE_SECONDS = 30.0
_MOST_NODES, _MOST_FRAMES, _MOST_WINDOWS = 50_000, 20, 5


class _Stop(Exception):
    """No further command may be sent."""


class Scene:
    """`miss` is the step whose element was absent or hidden; with `linger` it is given time to appear."""

    def __init__(self, browser: Browser, test_start: float, miss: Step | None, linger: bool) -> None:
        self.browser = browser
        self.screenshot: str | None = None
        self.page: str | None = None
        self.facts: Json = {"unavailable": [], "matchesWithin": [], "matchesInWindows": []}
        self._miss, self._linger = miss, linger
        self._activity = Activity(test_start)
        self._nodes_left, self._frames_left = _MOST_NODES, _MOST_FRAMES
        self._moved = self._abandoned = False
        if not browser.is_reachable:
            self._lack("The page", "the browser had been closed before the failure")
            return
        # A browser that hangs must not hang the suite, and Selenium's client has no timeout for one command.
        capture = threading.Thread(target=self._capture, name="genxevo-recorder", daemon=True)
        capture.start()
        capture.join(_PATIENCE_SECONDS)
        if capture.is_alive():
            self._abandoned = True
            self._lack("The rest", f"the browser did not answer within {_PATIENCE_SECONDS:.0f} seconds")

    def _lack(self, what: str, why: object) -> None:
        self.facts["unavailable"].append(f"{what}: {why}.")

    def _capture(self) -> None:
        parts: list[tuple[str, Callable[[], object]]] = [
            ("The address", self._read_address),
            ("The screenshot", self._take_screenshot),
            ("The page", self._read_page),
            ("A second look for the element", self._look_again),
            ("Other windows", self._search_windows),
            ("Console errors and failed requests", self._read_activity),
        ]
        for what, part in parts:
            try:
                part()
            except _Stop:
                if self._abandoned:
                    return
                self._lack(what, "a dialog is open, and looking would dismiss it")
            except Refused as refusal:
                self._lack(what, f"the driver answered '{refusal.code}'")
            except Exception as error:
                self._lack(what, f"it could not be read ({type(error).__name__})")
                if isinstance(error, OSError) or type(error).__module__.startswith("urllib3"):
                    return
        if self._moved:
            with suppress(Exception):
                self._enter(self.browser.frame_references())

    def _check(self) -> None:
        if self._abandoned or "dialog" in self.facts:
            raise _Stop
        dialog = self.browser.dialog()
        if dialog is not None:
            self.facts["dialog"] = dialog[:2000]
            raise _Stop

    def _send(self, command: str, **parameters: Any) -> Any:
        self._check()
        return self.browser.send(command, **parameters)

    def _run(self, script: str, argument: object = None) -> Any:
        self._check()
        return self.browser.run(script, argument)

    def _enter(self, frames: tuple[Any, ...]) -> None:
        self._moved = True
        for reference in (None, *frames):
            self._send("switchToFrame", id=reference)

    def _read_address(self) -> None:
        self._enter(())
        state = self._run("state")
        self._activity.add_document(state)
        # On the browser's own error page, only the driver knows the address that failed.
        self.facts.update(url=str(self._send("getCurrentUrl"))[:4000], title=state["title"][:1000])

    def _take_screenshot(self) -> None:
        self.screenshot = self._send("screenshot")

    def _read_page(self) -> None:
        self.page = dumps(self._read_document((), ()), ensure_ascii=False, separators=(",", ":"))

    def _read_document(self, frames: tuple[Any, ...], within: tuple[Locator, ...]) -> Json:
        captured = self._run("capture", {"maxNodes": self._nodes_left})
        page: Json = loads(captured["page"])
        self._nodes_left -= len(page["nodes"])
        self._search_document(within)
        inner_pages = []
        for frame in captured["frames"]:
            # chromedriver marks each frame that was ever entered.
            page["nodes"][frame["node"]].get("attributes", {}).pop("cd_frame_id_", None)
            if self._frames_left <= 0 or self._nodes_left <= 0:
                page["truncated"] = True
                continue
            self._frames_left -= 1
            try:
                way = tuple(Locator("css selector", part) for part in self._run("selector", frame["element"]))
                self._send("switchToFrame", id=frame["element"])
                self._activity.add_document(self._run("state"))
                inner = self._read_document((*frames, frame["element"]), within + way)
                inner_pages.append((frame["node"], inner))
            except Refused as refusal:
                self._lack("A frame", f"the driver answered '{refusal.code}'")
            self._enter(frames)
        for host, inner in reversed(inner_pages):
            _insert_frame(page, host, inner)
        return page

    def _absent(self) -> Search | None:
        """The search that missed, unless it was below an element, where other places mean nothing."""
        search = self._miss.search if self._miss and self._miss.missed else None
        return search if search and ELEMENT not in (search.root or {}) else None

    def _search_document(self, within: tuple[Locator, ...]) -> None:
        search = self._absent()
        for hosts in self._run("elsewhere", _query(search)) if search else []:
            place = within + tuple(Locator("css selector", host) for host in hosts)
            self.facts["matchesWithin"].append([locator.to_json() for locator in place])

    def _look_again(self) -> None:
        miss = self._miss
        if miss is None or miss.search is None:
            return
        self._enter(miss.search.frames)
        query = {**_query(miss.search), "root": miss.search.root, "shown": miss.hidden}
        deadline = clock.now() + (_SECOND_LOOK_SECONDS if self._linger else 0)
        while True:
            is_last_look = clock.now() >= deadline
            if self._run("count", query):
                # It may have come in time for the search of other places, which then found its own.
                self.facts.update(
                    appearedAfterMs=clock.milliseconds(clock.now() - miss.ended), matchesWithin=[]
                )
                return
            if is_last_look:
                break
            clock.sleep(0.1)
        if not self._linger:
            self._lack("A second look for the element", "the test went on to change the page")

    def _search_windows(self) -> None:
        search = self._absent()
        if search is None or "appearedAfterMs" in self.facts:
            return
        handles = self._send("w3cGetWindowHandles")
        if len(handles) < 2:
            return
        own = self._send("w3cGetCurrentWindowHandle")
        try:
            for handle in [handle for handle in handles if handle != own][:_MOST_WINDOWS]:
                self.browser.send("switchToWindow", handle=handle)
                if self.browser.dialog() is None and self.browser.run("count", _query(search)):
                    self.facts["matchesInWindows"].append(str(self.browser.send("getCurrentUrl"))[:4000])
        finally:
            self.browser.send("switchToWindow", handle=own)

    def _read_activity(self) -> None:
        # Requests may have ended during the second look.
        with suppress(Refused):
            self._enter(())
            self._activity.add_document(self._run("state"))
        self._activity.write(self.browser, self.facts)


def _query(search: Search) -> Json:
    return {"by": search.locator.by, "value": search.locator.value}


def _insert_frame(page: Json, host: int, inner: Json) -> None:
    """Puts a frame's nodes right after its `iframe`."""
    nodes, added = page["nodes"], inner["nodes"]
    for node in nodes[host + 1 :]:
        if node["parent"] > host:
            node["parent"] += len(added)
    for node in added:
        node["parent"] = node.get("parent", -1) + host + 1
    nodes[host + 1 : host + 1] = added
    page["truncated"] = page["truncated"] or inner["truncated"]
