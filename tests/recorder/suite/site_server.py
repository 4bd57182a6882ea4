"""The pages that these tests drive, on a port of their own."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGES = {
    "/form": """<title>Form</title>
        <form action=/welcome><input id=user name=user> <input id=key name=key type=password>
        <button id=send>Send</button></form>
        <ul id=list><li>One<li>Two</ul>
        <iframe id=outer src=/outer></iframe>
        <div id=host><template shadowrootmode=open><b id=shaded>In the shade</b></template></div>
        <a id=more href=/inner target=_blank>More</a>""",
    "/outer": "<p id=middle>Middle</p><iframe name=inner src=/inner></iframe>",
    "/inner": "<p id=deep>Deep inside</p>",
    "/welcome": "<title>Welcome</title><p id=echo></p><script>echo.textContent = location.search</script>",
    "/dialog": """<title>Dialog</title><button id=ask onclick="window.answer = confirm('Sure?')">Ask</button>
        <p id=trap>Trap</p>""",
    "/noisy": """<title>Noisy</title><p id=here>Here</p>
        <script>console.error("first complaint");
        fetch("/broken").then((response) => response.text())</script>
        <script>missingFunction()</script>""",
    "/late": """<title>Late</title><script>
        function later() { setTimeout(() => document.body.innerHTML = "<p id=late>Late</p>", 900) }
        </script><body>""",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.split("?")[0]
        body = ("<!doctype html><link rel=icon href=data:,>" + PAGES.get(path, "")).encode()
        self.send_response(200 if path in PAGES else 500)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


_server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=_server.serve_forever, daemon=True).start()
URL = f"http://127.0.0.1:{_server.server_port}"
