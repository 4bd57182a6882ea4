"""Stands in for a chromedriver that is older than the browser, and answers as one does."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer

MESSAGE = "session not created: This version of ChromeDriver only supports Chrome version 114"


class Refuser(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(500)
        self.end_headers()
        error = {"error": "session not created", "message": MESSAGE}
        self.wfile.write(json.dumps({"value": error}).encode())


server = HTTPServer(("127.0.0.1", 0), Refuser)
print(f"ChromeDriver was started successfully on port {server.server_port}.", flush=True)
server.serve_forever()
