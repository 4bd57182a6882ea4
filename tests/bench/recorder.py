"""What the recorder adds to a suite's time: `python tests/bench/recorder.py BINARY [ROUNDS]`.

Each round runs the example shop's passing suite once under plain pytest and once through `run_tests`, in
alternating order. The time of `run_tests` is that of the whole call, so it includes storing the sources and
the records. Every run starts without bytecode of the suite, and fingerprints every element afresh.
"""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import Client

SHOP = Path(__file__).parent.parent / "shop"
PIPE = subprocess.PIPE


def seconds(suite: Path, work: Callable[[], object]) -> float:
    for cache in suite.rglob("__pycache__"):
        shutil.rmtree(cache)
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(binary: str, suite: Path, environment: dict[str, str], rounds: int) -> list[tuple[float, float]]:
    command = [binary, "--workspace", str(suite), "--allow-execution", "--python", sys.executable]
    with subprocess.Popen(
        command, stdin=PIPE, stdout=PIPE, stderr=subprocess.DEVNULL, encoding="utf-8", env=environment
    ) as server:
        client = Client(server)

        def plain() -> None:
            pytest = [sys.executable, "-m", "pytest", "tests"]
            subprocess.run(pytest, cwd=suite, env=environment, check=True, capture_output=True)

        def recorded() -> None:
            run = client.call("run_tests", selection=["tests"], waitSeconds=600)["run"]
            if not run["outcome"]["isGreen"]:
                raise SystemExit(f"The suite did not pass: {run}")

        # Compiles the component, and brings the browser into the disk cache.
        client.call("run_tests", selection=["tests"], marker="smoke", waitSeconds=600)
        pairs = []
        for number in range(rounds):
            times = {work: seconds(suite, work) for work in (plain, recorded)[:: -1 if number % 2 else 1]}
            pairs.append((times[plain], times[recorded]))
        return pairs


def main() -> None:
    binary, rounds = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 8
    shop = [sys.executable, str(SHOP / "app" / "server.py"), "--port", "0", "--until-eof"]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(shop, stdin=PIPE, stdout=PIPE, encoding="utf-8") as server,
    ):
        assert server.stdout
        environment = {**os.environ, "SHOP_URL": server.stdout.readline().split()[-1]}
        suite = Path(shutil.copytree(SHOP / "suite", Path(scratch) / "suite"))
        pairs = measure(binary, suite, environment, rounds)
    plain, recorded = (statistics.median(times) for times in zip(*pairs))
    ratios = [with_recorder / without for without, with_recorder in pairs]
    print("| Suite | Rounds | Plain pytest | `run_tests` | Median ratio | Range of ratios |")
    print("|---|---:|---:|---:|---:|---:|")
    print(
        f"| Example shop | {rounds} | {plain:.1f} s | {recorded:.1f} s "
        f"| {statistics.median(ratios):.3f} | {min(ratios):.2f} to {max(ratios):.2f} |"
    )


if __name__ == "__main__":
    main()
