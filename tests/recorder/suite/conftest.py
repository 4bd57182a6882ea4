import browsers
import pytest


@pytest.fixture(scope="session")
def driver():
    driver = browsers.start()
    yield driver
    driver.quit()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and item.name == "test_is_left_by_a_report_hook":
        item.funcargs["driver"].get("about:blank")
    return report
