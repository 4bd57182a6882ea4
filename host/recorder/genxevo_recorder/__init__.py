"""genxevo's flight recorder: a pytest plugin that watches Selenium and leaves the test alone.

It needs only the standard library. It writes no file; what it sees goes to the genxevo server.
"""

import sys

if sys.version_info[:2] < (3, 9):  # noqa: UP036
    sys.exit("genxevo needs Python 3.9 or later to run tests.")
