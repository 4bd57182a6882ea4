"""Compares read_locators with the literal By locators that Python's own ast finds.

Usage: locator_recall.py BINARY PROJECT...
"""

from __future__ import annotations

import ast
import json
import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

STRATEGIES = [
    "ID",
    "NAME",
    "CSS_SELECTOR",
    "XPATH",
    "CLASS_NAME",
    "TAG_NAME",
    "LINK_TEXT",
    "PARTIAL_LINK_TEXT",
]


def literal_locators(tree: ast.AST) -> Iterator[tuple[range, str, str]]:
    """Yields the lines, strategy and value wherever a string literal follows `By.X`."""
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.alias) and node.name == "By")
    aliases = {"By", *(node.asname for node in imports)}
    for node in ast.walk(tree):
        if isinstance(node, (ast.Tuple, ast.List)):
            items = node.elts
        elif isinstance(node, ast.Call):
            named = {keyword.arg: keyword.value for keyword in node.keywords}
            items = node.args + [named[key] for key in ("by", "value") if key in named]
        else:
            continue
        for by, value in zip(items, items[1:]):
            if not isinstance(by, ast.Attribute) or by.attr not in STRATEGIES:
                continue
            is_by = ast.unparse(by.value).split(".")[-1] in aliases
            if is_by and isinstance(value, ast.Constant) and isinstance(value.value, str):
                lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
                yield lines, by.attr.lower().replace("_", " "), value.value


def reported(binary: str, project: Path) -> list[dict[str, Any]]:
    locators: list[dict[str, Any]] = []
    arguments: dict[str, str] = {}
    while True:
        command = [binary, "call", "read_locators", json.dumps(arguments), "--workspace", str(project)]
        data = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["data"]
        locators += data["locators"]
        if "nextCursor" not in data or not data["locators"]:
            return locators
        arguments = {"cursor": data["nextCursor"]}


def main(binary: str, projects: list[Path]) -> None:
    warnings.simplefilter("ignore")
    print("| Project | Literal `By` locators by `ast` | Of those, found | All locators reported |")
    print("|---|---:|---:|---:|")
    for project in projects:
        locators = reported(binary, project)
        known = {(it["path"], it["line"], it["by"], it["value"]) for it in locators}
        expected = found = 0
        for file in sorted(project.rglob("*.py")):
            path = file.relative_to(project).as_posix()
            if any(
                (folder / "pyvenv.cfg").exists() or folder.name == "site-packages" for folder in file.parents
            ):
                continue
            try:
                tree = ast.parse(file.read_bytes())
            except (SyntaxError, ValueError):
                continue
            for lines, by, value in literal_locators(tree):
                expected += 1
                if any((path, line, by, value) in known for line in lines):
                    found += 1
                else:
                    print(f"missed {project.name}/{path}:{lines.start} {by} {value!r}", file=sys.stderr)
        print(f"| {project.name} | {expected} | {found} | {len(locators)} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1], [Path(argument) for argument in sys.argv[2:]])
