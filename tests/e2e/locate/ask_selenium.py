"""Prints what Selenium finds: ask_selenium.py SUITE BROWSER URL LOCATORS. The shop's SUITE starts it."""

import importlib
import json
import sys
from typing import Any

from selenium.common.exceptions import WebDriverException


def matches(driver: Any, locator: dict[str, Any]) -> Any:
    driver.switch_to.default_content()
    scope = driver
    for step in locator.get("within", []):
        host = scope.find_element(step["by"], step["value"])
        if host.tag_name == "iframe":
            driver.switch_to.frame(host)
            scope = driver
        else:
            scope = host.shadow_root
    try:
        found = scope.find_elements(locator["by"], locator["value"])
    except WebDriverException:
        return "invalid"
    return [[one.tag_name, one.is_displayed(), one.is_enabled(), one.text] for one in found]


def main(suite: str, browser: str, url: str, locators: str) -> None:
    sys.path.insert(0, suite)
    with getattr(importlib.import_module("conftest"), browser)() as driver:
        driver.get(url)
        print(json.dumps([matches(driver, locator) for locator in json.loads(locators)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
