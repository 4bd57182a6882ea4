"""Tells typed passwords from other text."""

from __future__ import annotations

import re
from urllib.parse import quote, quote_plus

from .browser import ELEMENT, Browser
from .channel import Channel

MASK = "[REDACTED]"
# Selenium's `Keys` are characters of a private-use block.
_KEY = re.compile("[\ue000-\ue0ff]")
_KEY_NAMES = {
    "\ue003": "BACKSPACE",
    "\ue004": "TAB",
    "\ue006": "ENTER",
    "\ue007": "ENTER",
    "\ue00c": "ESCAPE",
}


class Passwords:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._fields: dict[object, bool] = {}
        self._typing: tuple[str | None, str] = (None, "")

    def shown(self, browser: Browser, element: str | None, text: str) -> str:
        """The text as a trace may show it. The server learns a password, to mask it everywhere else."""
        if not self._is_password(browser, element):
            return _KEY.sub(lambda key: "{" + _KEY_NAMES.get(key[0], "KEY") + "}", text)
        typed = _KEY.sub("", text).rstrip("\n\t")
        # A suite may type one character at a time.
        password = self._typing[1] + typed if len(typed) == 1 and self._typing[0] == element else typed
        self._typing = (element, password)
        spellings = {password, repr(password)[1:-1], quote(password, safe=""), quote_plus(password)}
        self._channel.send("secret", spellings=sorted(spellings))
        return MASK

    def _is_password(self, browser: Browser, element: str | None) -> bool:
        if element is None:
            return browser.run("password") is not False
        origin = browser.origins.get(element)
        if origin is None or origin.search.many:
            return browser.run("password", {ELEMENT: element}) is not False
        field = (origin.search.locator, origin.search.parents, browser.route)
        if field not in self._fields:
            self._fields[field] = browser.run("password", {ELEMENT: element}) is not False
        return self._fields[field]
