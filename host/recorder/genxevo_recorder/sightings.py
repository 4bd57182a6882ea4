"""Excerpts of the elements that passing tests find, from which fingerprints are computed."""

from __future__ import annotations

from dataclasses import dataclass, field
from hashlib import sha256
from json import loads

from .browser import ELEMENT, Browser
from .channel import Json
from .logs import script_errors_since
from .steps import Search

_MOST_SIGHTINGS = 3000
_MOST_PAGES_PER_LOCATOR = 8
_MOST_TRIES = 3


@dataclass(eq=False)
class Sighting:
    key: str
    search: Search
    browser: Browser
    element: str
    count: int
    page: str | None = None
    node: int = 0
    visible: bool = False
    script_errors: list[str] = field(default_factory=list)
    tries: int = 0
    sent: bool = False


class Sightings:
    """An element is read once a run for each page on which its locator is used.

    It is not read right after the find, where a dialog that had just opened would be dismissed. It waits for
    the test's next command, which would meet that dialog anyway.
    """

    def __init__(self) -> None:
        # A test under repair shares no sighting, since its verdict rests on what it found itself.
        self.scope: str | None = None
        self._known: dict[object, dict[object, Sighting]] = {}
        self._used: dict[str, Sighting] = {}
        self._waiting: list[Sighting] = []

    def found(self, browser: Browser, search: Search, element: str, count: int) -> None:
        identity = (search.locator, search.parents, search.many, self.scope)
        if identity not in self._known and not self.scope and len(self._known) >= _MOST_SIGHTINGS:
            return
        pages = self._known.setdefault(identity, {})
        sighting = pages.get(browser.route) or next((s for s in pages.values() if s.element == element), None)
        if sighting is None and len(pages) >= _MOST_PAGES_PER_LOCATOR:
            # Nothing says that it is one of the known elements, so this test is credited with none.
            return
        if sighting is None:
            key = sha256(ascii((identity, browser.route)).encode()).hexdigest()[:16]
            sighting = Sighting(key, search, browser, element, count)
        pages[browser.route] = self._used[sighting.key] = sighting
        if not sighting.sent and (sighting.page is None or sighting.count < count):
            sighting.browser, sighting.element, sighting.count = browser, element, count
            self._queue(sighting)

    def acted_on(self, element: str) -> None:
        """A wait often finds an element before it is shown, and it is worth reading again once it is used."""
        for sighting in self._used.values():
            if sighting.element == element and not sighting.sent and not sighting.visible:
                self._queue(sighting)

    def _queue(self, sighting: Sighting) -> None:
        if sighting.tries < _MOST_TRIES and sighting not in self._waiting:
            self._waiting.append(sighting)

    def waiting_browsers(self) -> set[Browser]:
        return {sighting.browser for sighting in self._waiting}

    def read_waiting(self, browser: Browser) -> None:
        waiting = [sighting for sighting in self._waiting if sighting.browser is browser]
        self._waiting = [sighting for sighting in self._waiting if sighting.browser is not browser]
        loaded_at = None
        for sighting in waiting:
            sighting.tries += 1
            excerpt = browser.run("capture", {"element": {ELEMENT: sighting.element}})
            if excerpt and excerpt["node"] is not None:
                sighting.page, sighting.node = excerpt["page"], excerpt["node"]
                sighting.visible = bool(loads(excerpt["page"])["nodes"][sighting.node].get("visible"))
                loaded_at = excerpt.get("loadedAt")
        if isinstance(loaded_at, (int, float)):
            # An element that is there in spite of an error shows that this error does not take it away.
            thrown = script_errors_since(browser, loaded_at)
            for sighting in waiting:
                sighting.script_errors = thrown

    def end_test(self, passed: bool) -> list[Json]:
        """What a passing test used. What any other test read is forgotten, since its page may be broken."""
        used, self._used, self._waiting = self._used.values(), {}, []
        documents = []
        for sighting in used:
            if passed and (sighting.sent or sighting.page):
                documents.append({"key": sighting.key, "excerpt": _excerpt(sighting)})
                sighting.sent = True
            sighting.page, sighting.tries = None, 0
        return documents


def _excerpt(sighting: Sighting) -> Json | None:
    if sighting.sent:
        return None
    return {
        "locator": sighting.search.locator.to_json(),
        "parents": [parent.to_json() for parent in sighting.search.parents],
        "many": sighting.search.many,
        "count": sighting.count,
        "page": sighting.page,
        "node": sighting.node,
        "scriptErrors": sighting.script_errors,
    }
