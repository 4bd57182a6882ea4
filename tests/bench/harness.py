"""What benchmarks share: an MCP client on stdio, and a folder served on loopback."""

from __future__ import annotations

import json
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import IO, Any


class Client:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin and process.stdout
        self.requests, self.responses, self.sent = process.stdin, process.stdout, 0
        greeting = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "bench", "version": "1"},
        }
        self.request("initialize", greeting)
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.requests, flush=True)

    def request(self, method: str, params: dict[str, Any]) -> Any:
        self.sent += 1
        self.send({"id": self.sent, "method": method, "params": params})
        for line in self.responses:
            message = json.loads(line)
            if message.get("id") == self.sent:
                return message["result"]
        raise SystemExit("The server ended before it answered.")

    def attempt(self, tool: str, **arguments: Any) -> Any:
        """The envelope of a tool, named without `genxevo_`."""
        return self.request("tools/call", {"name": f"genxevo_{tool}", "arguments": arguments})[
            "structuredContent"
        ]

    def call(self, tool: str, **arguments: Any) -> Any:
        """The `data` of a call that must succeed."""
        envelope = self.attempt(tool, **arguments)
        if envelope["error"]:
            raise SystemExit(f"{tool} failed: {envelope['error']}")
        return envelope["data"]


@contextmanager
def genxevo(binary: str, *flags: str, log: IO[str] | int = subprocess.DEVNULL) -> Iterator[Client]:
    """A server on an empty workspace."""
    with tempfile.TemporaryDirectory() as workspace:
        command = [binary, "--workspace", workspace, *flags]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, encoding="utf-8") as process:
            yield Client(process)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def site(folder: Path) -> Iterator[str]:
    """The origin at which the folder is served."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
