"""One test for each way in which pytest can end one."""

import itertools
import unittest

import pytest

ATTEMPTS = itertools.count()


def test_passes():
    assert True


def test_fails():
    assert 1 + 1 == 3


@pytest.fixture
def broken():
    raise OSError("no database")


def test_errors(broken):
    assert broken


@pytest.fixture
def breaks_later():
    yield True
    raise OSError("no clean-up")


def test_errors_in_teardown(breaks_later):
    assert breaks_later


def test_skips():
    pytest.skip("not today")


@pytest.mark.xfail(reason="known")
def test_xfails():
    assert 1 + 1 == 3


@pytest.mark.xfail(reason="known")
def test_xpasses():
    assert True


@pytest.mark.xfail(strict=True)
def test_xpasses_strictly():
    assert True


@pytest.mark.flaky(reruns=2)
def test_passes_on_a_rerun():
    assert next(ATTEMPTS) > 0


def test_is_reported_as_passing_by_a_hook():
    assert 1 + 1 == 3


@pytest.mark.parametrize("text", ["two words", "a[0]::b", "日本語", "-p x", "password=hunter-2"])
def test_parameters(text):
    assert text


class TestOldStyle(unittest.TestCase):
    def test_subtests(self):
        for number in (1, 2):
            with self.subTest(number):
                self.assertEqual(number, 2)
