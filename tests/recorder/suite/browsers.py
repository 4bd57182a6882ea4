"""BROWSER is chrome or firefox."""

import os
import shutil

from selenium import webdriver

IS_FIREFOX = os.environ.get("BROWSER") == "firefox"


def options():
    if IS_FIREFOX:
        chosen = webdriver.FirefoxOptions()
        chosen.add_argument("-headless")
        chosen.set_preference("network.dns.disabled", True)
        return chosen
    chosen = webdriver.ChromeOptions()
    chosen.binary_location = shutil.which("chromium") or shutil.which("google-chrome") or ""
    for flag in ("headless=new", "no-sandbox", "disable-background-networking", "disable-component-update"):
        chosen.add_argument(f"--{flag}")
    chosen.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    return chosen


def service():
    if IS_FIREFOX:
        return webdriver.FirefoxService(shutil.which("geckodriver"))
    return webdriver.ChromeService(shutil.which("chromedriver"))


def start():
    return (webdriver.Firefox if IS_FIREFOX else webdriver.Chrome)(options=options(), service=service())
