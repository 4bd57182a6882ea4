"""Puts the recorder around Selenium and `unittest`, without importing what the suite does not."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .channel import Channel
from .tracer import Tracer

__tracebackhide__ = True

Around = Callable[..., Any]


def _wrap(owner: type, name: str, around: Around) -> None:
    original = vars(owner).get(name)
    if original is None:
        return

    @functools.wraps(original)
    def wrapper(self: object, /, *arguments: Any, **named: Any) -> Any:
        return around(original, self, *arguments, **named)

    setattr(owner, name, wrapper)


class _AfterImport:
    """An import hook that finds nothing itself, and patches a module once its real loader has run it."""

    def __init__(self, channel: Channel, patches: dict[str, list[tuple[str, str, Around]]]) -> None:
        self._channel, self._patches = channel, patches
        for name in patches.keys() & sys.modules.keys():
            self._patch(sys.modules[name])

    def _patch(self, module: ModuleType) -> None:
        with self._channel:
            for owner, method, around in self._patches.get(module.__name__, []):
                _wrap(getattr(module, owner), method, around)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._patches:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None or spec.loader is None:
            return None
        loader: Any = spec.loader
        load = loader.exec_module

        def load_and_patch(module: ModuleType) -> None:
            # One loader may serve many modules, as for a zip file.
            loader.exec_module = load
            load(module)
            self._patch(module)

        loader.exec_module = load_and_patch
        return spec


def install(channel: Channel, tracer: Tracer, around_test_part: Around) -> None:
    def finds(owner: str) -> list[tuple[str, str, Around]]:
        return [(owner, "find_element", tracer.find), (owner, "find_elements", tracer.find)]

    # pytest hears of a `unittest` failure only after `tearDown` and the clean-ups have run.
    parts = ("_callSetUp", "_callTestMethod", "_callTearDown")
    patches = {
        "selenium.webdriver.remote.webdriver": [
            ("WebDriver", "execute", tracer.execute),
            *finds("WebDriver"),
        ],
        "selenium.webdriver.remote.webelement": finds("WebElement"),
        "selenium.webdriver.remote.shadowroot": finds("ShadowRoot"),
        "unittest.case": [("TestCase", part, around_test_part) for part in parts],
    }
    sys.meta_path.insert(0, _AfterImport(channel, patches))
