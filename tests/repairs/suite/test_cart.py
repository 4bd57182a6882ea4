import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support import expected_conditions as EC
from selenium.webdriver.support.ui import WebDriverWait

TOTAL = "10.00"
TIMEOUT = 0.2


def test_add(cart):
    cart.add()
    assert cart.text("items") == "1"


def test_add_twice(cart):
    cart.add()
    cart.add()
    assert cart.text("items") == "2"


def test_total(cart):
    assert cart.text("total") == TOTAL


def test_sign_out(cart, driver):
    driver.find_element(By.LINK_TEXT, "Sign out").click()
    assert cart.text("said") == "signed out"


def test_order(cart):
    cart.order("<img src=x onerror=alert(1)>")
    assert cart.text("said").startswith("sent to <img")


def test_coupon(cart):
    cart.redeem()
    assert cart.text("said") == "coupon"


@pytest.mark.parametrize(("name", "price"), [("Teapot", "18.00")])
def test_price(cart, name, price):
    assert cart.price(name) == price


def test_store(cart, driver):
    driver.find_element(By.ID, "locate").click()
    assert driver.find_element(By.ID, "store").text == "Harbour Street"


def test_store_in_time(cart, driver):
    driver.find_element(By.ID, "locate").click()
    WebDriverWait(driver, TIMEOUT, 0.1).until(EC.visibility_of_element_located((By.ID, "store")))


def test_row(cart, driver):
    row = driver.find_element(By.ID, "row")
    driver.find_element(By.ID, "refresh").click()
    row.click()
    assert cart.text("said") == "row"


def test_terms(cart):
    assert cart.text("terms") == "Fair terms"


def test_receipt(cart, driver):
    driver.find_element(*cart.RECEIPT).click()
    assert cart.text("said") == "receipt"


def test_archive(cart, driver):
    driver.find_element(*cart.ARCHIVE).click()
    assert cart.text("said") == "done"


def test_one_total(cart, driver):
    assert len(driver.find_elements(By.CSS_SELECTOR, "section span")) == 2


def test_no_small_print(cart):
    assert cart.lacks((By.TAG_NAME, "small"))


def test_no_last_order(cart, driver):
    assert "last order" not in driver.page_source
