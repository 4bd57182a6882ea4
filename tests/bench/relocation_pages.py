"""Relocation and locator durability on whole pages, in a browser: relocation_pages.py BINARY DATA.

DATA holds the pages, `cases.jsonl` ({id, old_page, new_page, old_xpath}) and `answers.jsonl`
({id, new_xpath}, which is null for a deleted element).
"""

from __future__ import annotations

import json
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import Client, genxevo, site


@dataclass
class Case:
    name: str
    old_xpath: str
    new_xpath: str | None
    fingerprint: Any = None
    locators: list[Any] = field(default_factory=list)


def xpath(value: str) -> dict[str, str]:
    return {"by": "xpath", "value": value}


def remember(client: Client, case: Case) -> None:
    case.fingerprint = client.call("inspect_element", target=xpath(case.old_xpath))["fingerprint"]
    written = client.call("suggest_locators", target=xpath(case.old_xpath), action="click")
    case.locators = [{"by": one["by"], "value": one["value"]} for one in written["candidates"][0]["locators"]]


def refs(client: Client, locator: dict[str, str]) -> list[str]:
    return [
        match["ref"]
        for match in client.call("evaluate_locators", locators=[locator])["results"][0]["matches"]
    ]


def judge(client: Client, case: Case) -> dict[str, bool]:
    answer = client.call("suggest_locators", fingerprint=case.fingerprint)
    found = answer["verdict"] == "found"
    if case.new_xpath is None:
        return {"deleted": True, "found_though_gone": found}
    # As in the Similo papers, the labelled element's parent or child counts too.
    accepted = refs(client, xpath(f"{case.new_xpath} | {case.new_xpath}/.. | {case.new_xpath}/*"))
    right = bool(answer["candidates"]) and answer["candidates"][0]["ref"] in accepted

    def outcome(locator: dict[str, str]) -> str:
        matched = refs(client, locator)
        return "none" if not matched else "holds" if len(matched) == 1 and matched[0] in accepted else "other"

    outcomes, absolute = [outcome(locator) for locator in case.locators], outcome(xpath(case.old_xpath))
    return {
        "kept": True,
        "top1": right,
        "found_right": found and right,
        "found_wrong": found and not right,
        "written": bool(outcomes),
        "first_holds": outcomes[:1] == ["holds"],
        "any_holds": "holds" in outcomes,
        "first_other": outcomes[:1] == ["other"],
        "absolute_holds": absolute == "holds",
        "absolute_other": absolute == "other",
    }


ROWS = [
    ("The best candidate is the element", "top1", "kept"),
    ("`found`, and right", "found_right", "kept"),
    ("`found`, but wrong", "found_wrong", "kept"),
    ("`found`, though deleted", "found_though_gone", "deleted"),
    ("A locator was written on the older page", "written", "kept"),
    ("The first one still matches the element alone", "first_holds", "kept"),
    ("One of them does", "any_holds", "kept"),
    ("The absolute XPath does", "absolute_holds", "kept"),
    ("The first one matches other elements, or more", "first_other", "kept"),
    ("The absolute XPath matches another element", "absolute_other", "kept"),
]


def read(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def main(binary: str, data: Path) -> None:
    answers = {answer["id"]: answer["new_xpath"] for answer in read(data / "answers.jsonl")}
    redesigns: dict[tuple[str, str], list[Case]] = defaultdict(list)
    for row in read(data / "cases.jsonl"):
        redesigns[row["old_page"], row["new_page"]].append(
            Case(row["id"], row["old_xpath"], answers[row["id"]])
        )
    tally: Counter[str] = Counter()
    with site(data) as origin, genxevo(binary, "--allow-origin", origin) as client:
        client.call("browser_session", action="open")
        for (old_page, new_page), cases in redesigns.items():
            client.call("browser_navigate", url=f"{origin}/{old_page}")
            for case in cases:
                remember(client, case)
            client.call("browser_navigate", url=f"{origin}/{new_page}")
            for case in cases:
                facts = [fact for fact, holds in judge(client, case).items() if holds]
                print(case.name, *facts, file=sys.stderr)
                tally.update(facts)
    print("| Outcome | Cases | Share |\n|---|---|---|")
    for label, fact, whole in ROWS:
        print(f"| {label} | {tally[fact]} of {tally[whole]} | {tally[fact] / max(tally[whole], 1):.1%} |")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
