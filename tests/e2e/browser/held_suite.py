"""Fails inside a nested frame, and notes at teardown whether its driver is still there."""

import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

BAIT = """
document.body.insertAdjacentHTML('beforeend',
  `<img src="${origin}/bait" onerror="fetch('${origin}/bait')"><video src="${origin}/bait"></video>
   <link rel="stylesheet" href="${origin}/bait">`);
"""


@pytest.fixture
def driver():
    if os.environ["BROWSER"] == "firefox":
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
        driver = webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))
    else:
        options = webdriver.ChromeOptions()
        for argument in ("--headless=new", "--no-sandbox", "--disable-background-networking"):
            options.add_argument(argument)
        driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    try:
        yield driver
        card = driver.find_element(By.ID, "card")
        Path("seen-at-teardown.txt").write_text(card.get_property("value"))
    finally:
        driver.quit()


def test_fails_in_a_frame(driver):
    driver.get(os.environ["SITE"] + "/frames")
    driver.execute_script(BAIT + "scrollTo(0, 9999)")
    driver.switch_to.frame("outer")
    driver.switch_to.frame("inner")
    driver.find_element(By.ID, "card").send_keys("1111")
    assert driver.find_element(By.ID, "pay").text == "Paid"
