import browsers
import pytest


@pytest.fixture(scope="session")
def driver():
    driver = browsers.start()
    yield driver
    driver.quit()
