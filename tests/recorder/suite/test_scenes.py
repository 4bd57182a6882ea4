"""Every test here fails on purpose, except the first."""

import os

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait
from site_server import URL


@pytest.fixture
def form(driver):
    driver.get(f"{URL}/form")
    return driver


def test_finds_in_every_context(form):
    assert len(form.find_element(By.ID, "list").find_elements(By.TAG_NAME, "li")) == 2
    assert form.find_element(By.ID, "host").shadow_root.find_element(By.ID, "shaded").text == "In the shade"
    form.switch_to.frame("outer")
    form.switch_to.frame(form.find_elements(By.TAG_NAME, "iframe")[0])
    assert form.find_element(By.ID, "deep").text == "Deep inside"


def test_shows_its_password(form):
    typed = os.environ["TYPED"]
    form.find_element(By.ID, "user").send_keys("ada", Keys.TAB)
    form.find_element(By.ID, "key").send_keys(typed)
    form.find_element(By.ID, "send").click()
    WebDriverWait(form, 30).until(lambda driver: driver.title == "Welcome")
    print("typed", typed)
    assert typed == form.find_element(By.ID, "echo").text


def test_types_a_password_by_actions(form):
    typed = os.environ["TYPED"][::-1]
    form.find_element(By.ID, "key").click()
    ActionChains(form).send_keys(typed).perform()
    pytest.fail(f"typed {typed}")


def test_is_left_by_a_report_hook(form):
    assert form.title == "Another"


def test_looks_outside_the_frame(form):
    form.find_element(By.ID, "deep")


def test_looks_outside_the_shadow_root(form):
    assert form.find_elements(By.ID, "shaded")


def test_looks_too_early(driver):
    driver.get(f"{URL}/late")
    driver.execute_script("later()")
    driver.find_element(By.ID, "late")


def test_uses_a_compound_class(form):
    form.find_element(By.CLASS_NAME, "two words")


def test_leaves_in_a_finally(form):
    try:
        assert form.title == "Another"
    finally:
        form.get(f"{URL}/inner")


@pytest.fixture(scope="class")
def signed_in(driver):
    driver.get(f"{URL}/form")
    driver.find_element(By.ID, "sign-in")


@pytest.mark.usefixtures("signed_in")
class TestBehindABrokenFixture:
    def test_first(self):
        pytest.fail("the fixture fails first")

    def test_second(self):
        pytest.fail("the fixture fails first")


def test_looks_in_the_wrong_window(driver):
    driver.get(f"{URL}/welcome")
    driver.execute_script("window.open('/inner')")
    WebDriverWait(driver, 30).until(lambda driver: len(driver.window_handles) == 2)
    driver.find_element(By.ID, "deep")
