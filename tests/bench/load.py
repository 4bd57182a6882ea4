"""Memory and descriptors after 10,000 mixed calls, against their level after a warm-up. Linux only.

Usage: load.py GENXEVO [CALLS]
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import Client

AT_ONCE = 32
PAGE = "from selenium.webdriver.common.by import By\n\nSAVE = (By.ID, 'save')\n"
MIX: list[tuple[str, dict[str, Any]]] = [
    ("agent_status", {}),
    ("read_project_file", {"path": "page.py"}),
    ("read_locators", {}),
    ("discover_project", {}),
    ("get_run", {}),
    ("read_project_file", {"path": ".env"}),
    ("read_project_file", {"path": 7}),
    ("run_tests", {"selection": ["page.py"]}),
    ("describe_nothing", {}),
]
MALFORMED = ['{"jsonrpc": "2.0", "meth', "[]", '{"id": null}', "[" * 1000]


def flood(client: Client, calls: int) -> None:
    """Every 11th call is cancelled, and a malformed line follows every 50th."""
    going: set[int] = set()
    for number in range(calls):
        tool, arguments = MIX[number % len(MIX)]
        client.sent += 1
        params = {"name": f"genxevo_{tool}", "arguments": arguments}
        client.send({"id": client.sent, "method": "tools/call", "params": params})
        if number % 11 == 0:
            client.send({"method": "notifications/cancelled", "params": {"requestId": client.sent}})
        else:
            going.add(client.sent)
        if number % 50 == 0:
            print(MALFORMED[number // 50 % len(MALFORMED)], file=client.requests, flush=True)
        while len(going) >= (1 if number + 1 == calls else AT_ONCE):
            going.discard(json.loads(client.responses.readline()).get("id"))
    client.call("agent_status")


def usage(pid: int) -> tuple[float, int]:
    """Resident megabytes and open descriptors."""
    status = Path(f"/proc/{pid}/status").read_text()
    kilobytes = int(status.partition("VmRSS:")[2].split()[0])
    return kilobytes / 1024, len(list(Path(f"/proc/{pid}/fd").iterdir()))


def main() -> None:
    binary, calls = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 10_000
    with tempfile.TemporaryDirectory() as workspace:
        Path(workspace, "page.py").write_text(PAGE)
        Path(workspace, ".env").write_text("A=1")
        command, pipe = [binary, "--workspace", workspace], subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, encoding="utf-8"
        ) as process:
            client = Client(process)
            flood(client, calls // 10)
            warm, descriptors = usage(process.pid)
            print("| After | Resident MB | Against the warm-up | Descriptors | Calls a second |")
            print("|---|---|---|---|---|")
            print(f"| a warm-up of {calls // 10:,} calls | {warm:.1f} | 1.00 | {descriptors} | |")
            for quarter in range(1, 5):
                started = time.monotonic()
                flood(client, calls // 4)
                rate = calls // 4 / (time.monotonic() - started)
                memory, descriptors = usage(process.pid)
                cells = f"{memory:.1f} | {memory / warm:.2f} | {descriptors} | {rate:,.0f}"
                print(f"| {calls // 4 * quarter:,} more | {cells} |")


if __name__ == "__main__":
    main()
