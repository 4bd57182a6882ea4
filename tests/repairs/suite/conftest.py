import os
import time
from pathlib import Path

import pytest
from cart import Cart
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

OUTPUT = Path(__file__).parent / "output"


@pytest.fixture(scope="session")
def driver():
    options = webdriver.ChromeOptions()
    for argument in ["--headless=new", "--no-sandbox", "--disable-background-networking"]:
        options.add_argument(argument)
    with webdriver.Chrome(options=options, service=Service(os.environ["CHROMEDRIVER"])) as driver:
        yield driver


@pytest.fixture
def cart(driver, request):
    driver.get(os.environ["CART_URL"])
    yield Cart(driver)
    # What a suite writes into its own folder is no source, even when it looks like test data.
    OUTPUT.mkdir(exist_ok=True)
    with (OUTPUT / "suite.log").open("a") as log:
        log.write(f"{time.time()} {request.node.name}\n")
    (OUTPUT / "last.json").write_text(f'{{"at": {time.time()}}}')
    driver.save_screenshot(OUTPUT / "last.png")
