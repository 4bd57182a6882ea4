"""Passes on before.html. On after.html, each test fails at a locator."""

import pytest
from selenium.webdriver.common.by import By


class Orders:
    SEARCH = (By.ID, "q")
    NAMES = (By.CSS_SELECTOR, ".order .name")
    ROWS = (By.CLASS_NAME, "order")
    STATE = (By.CLASS_NAME, "state")
    TRACK_KETTLE = (By.ID, "track-2")
    EDIT = (By.ID, "edit-address")
    PLACED = (By.XPATH, "//p[text()='Order placed']")
    HOLDER = (By.ID, "holder")
    CHECK = (By.CSS_SELECTOR, "#check")
    NEWSLETTER = (By.ID, "newsletter")


@pytest.fixture
def page(browser, shop_url):
    browser.get(shop_url)
    return browser


def test_search(page):
    page.find_element(*Orders.SEARCH).send_keys("mug")


def test_names(page):
    names = [name.text for name in page.find_elements(*Orders.NAMES)]
    assert sorted(names) == ["Blue mug", "Kettle", "Tea towel"]


def test_states(page):
    states = {row.find_element(*Orders.STATE).text for row in page.find_elements(*Orders.ROWS)}
    assert states == {"Shipped", "Packed"}


def test_track(page):
    page.find_element(*Orders.TRACK_KETTLE).click()


def test_edit(page):
    page.find_element(*Orders.EDIT).click()


def test_placed(page):
    assert page.find_element(*Orders.PLACED).is_displayed()


def test_frame(page):
    page.switch_to.frame(page.find_element(By.ID, "card"))
    page.find_element(*Orders.HOLDER).send_keys("Ada")


def test_shadow(page):
    page.find_element(By.TAG_NAME, "gift-box").shadow_root.find_element(*Orders.CHECK).click()


def test_newsletter(page):
    page.find_element(*Orders.NEWSLETTER).send_keys("ada@example.com")
