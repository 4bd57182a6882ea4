import json
from pathlib import Path

from selenium.webdriver.common.by import By

LOCATORS = json.loads((Path(__file__).parent / "locators.json").read_text())
API_TOKEN = "kept-out-of-reports-4711"


class Cart:
    ADD = (By.ID, "add")  # the main button
    ZIP = (By.NAME, "zip")
    ORDER = (By.ID, "order")
    RECEIPT = (By.ID, "print-receipt")
    ARCHIVE = (By.ID, "archive")

    def __init__(self, driver):
        self.driver = driver

    def add(self):
        self.driver.find_element(*self.ADD).click()

    def order(self, postal_code):
        self.driver.find_element(*self.ZIP).send_keys(postal_code)
        self.driver.find_element(*self.ORDER).click()

    def redeem(self):
        coupon = LOCATORS["coupon"]
        self.driver.find_element(coupon["by"], coupon["value"]).click()

    def price(self, name):
        return self.driver.find_element(By.XPATH, f"//tr[td='{name}']/td[@class='price']").text

    def lacks(self, locator):
        return not self.driver.find_elements(*locator)

    def text(self, element_id):
        return self.driver.find_element(By.ID, element_id).text
