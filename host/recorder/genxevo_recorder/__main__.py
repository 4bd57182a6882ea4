"""Starts pytest as `python -m pytest` does, except that the project cannot shadow what plugins import.

A `secrets.py` or `email.py` in the project's folder would otherwise break pytest before any test has run.
The plugin puts that folder first again when the project's own code starts to load.
"""

import os
import runpy
import sys

if sys.path[0] == os.getcwd():
    sys.path.append(sys.path.pop(0))
runpy.run_module("pytest", run_name="__main__", alter_sys=True)
