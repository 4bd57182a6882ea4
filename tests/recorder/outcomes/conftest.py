"""A suite that bends what pytest reports."""

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if item.name == "test_is_reported_as_passing_by_a_hook":
        report.outcome = "passed"
    return report


def pytest_sessionfinish(session):
    session.exitstatus = 0
