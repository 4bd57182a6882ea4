"""How long the sandbox takes to rank a page of 5,000 elements: ranking.py BINARY."""

from __future__ import annotations

import os
import re
import statistics
import sys
import tempfile
from pathlib import Path

from harness import genxevo, site

CARDS = 500
REPEATS = 7


def catalogue(button_class: str) -> str:
    cards = (
        f"""<li class="product" data-sku="sku-{number}">
        <article><h3><a href="/products/{number}">Teapot {number}</a></h3>
        <p class="blurb">Holds {number % 9 + 1} cups, and pours without a drip.</p><div class="buy">
        <span class="price">${number}.50</span><label><input name="quantity-{number}"> Quantity</label>
        <button class="{button_class}">Add to cart</button></div></article></li>"""
        for number in range(CARDS)
    )
    return f"<!doctype html><title>Catalogue</title><main><ul>{''.join(cards)}</ul></main>"


def main(binary: str) -> None:
    os.environ["GENXEVO_LOG_LEVEL"] = "info"
    print("| Ranking by | Elements | Ranking, ms | Whole call, ms | Verdict |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "old.html").write_text(catalogue("add"))
        (folder / "new.html").write_text(catalogue("css-1x2y3z"))
        button = {"by": "xpath", "value": "//li[.//a='Teapot 321']//button[@class='add']"}
        with site(folder) as origin, (folder / "log").open("w") as log, genxevo(binary, log=log) as client:
            client.call("browser_session", action="open")
            client.call("browser_navigate", url=f"{origin}/old.html")
            fingerprint = client.call("inspect_element", target=button)["fingerprint"]
            client.call("browser_navigate", url=f"{origin}/new.html")
            for basis, arguments in [
                ("Fingerprint", {"fingerprint": fingerprint}),
                ("Words", {"locator": button}),
            ]:
                replies = [client.attempt("suggest_locators", **arguments) for _ in range(REPEATS)]
                # The component times its own ranking, and logs it.
                logged = re.findall(r"ranked (\d+) elements in (\d+) ms", (folder / "log").read_text())[
                    -REPEATS:
                ]
                ranking = statistics.median(int(took) for _, took in logged)
                call = statistics.median(reply["durationMs"] for reply in replies)
                print(f"| {basis} | {logged[0][0]} | {ranking} | {call} | {replies[0]['data']['verdict']} |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
