"""The stand-in's HTTP side, with faults to order."""

import base64
import json
from http.server import BaseHTTPRequestHandler
from importlib.metadata import distribution
from socketserver import ThreadingTCPServer
from threading import Event
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from .database import PASSWORD, TOKEN, USER, Database

# A real Alyx's description of itself, as ONE ships it. ONE warns of any filter that is not in it.
SCHEMA = distribution("ONE-api").locate_file("one/tests/fixtures/rest_responses/openapiv3.json")


class Alyx(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.database = Database(self.url)
        self.page_size = 250
        self.file_login = None  # "user:password", if files need one
        self.requests = []  # (path, Authorization header)
        self.faults = []
        self.closing = Event()

    @property
    def settings(self):
        """The keys under `data.ibl` that lead here."""
        return {"base_url": self.url, "data_server": f"{self.url}/files"}

    def fail(self, part, fault, times=100):
        """Answer the next requests whose path contains `part` with a status, or a named fault."""
        self.faults += [(part, fault)] * times

    def count(self, part):
        return sum(part in path for path, _ in self.requests)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        alyx = self.server
        alyx.requests.append((self.path, self.headers["Authorization"]))
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()))
        part, fault = next((f for f in alyx.faults if f[0] in self.path), (None, None))
        if fault:
            alyx.faults.remove((part, fault))
        if fault == "stall":
            alyx.closing.wait(10)
            return
        status, body = (fault, {}) if isinstance(fault, int) else self.answer(form, fault)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        if fault == "garbled":
            body = b"<html>" + body[6:]
        self.send_response(status)
        if fault != "cut without length":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        cut = fault in ("cut", "cut without length", "stall midway")
        self.wfile.write(body[: len(body) // 2] if cut else body)
        if fault == "stall midway":
            alyx.closing.wait(10)

    do_POST = do_GET

    def answer(self, form, fault):
        alyx, address = self.server, urlsplit(self.path)
        path, authorization = unquote(address.path), self.headers["Authorization"]
        if path == "/auth-token":
            if form == {"username": USER, "password": PASSWORD}:
                return 200, {"token": TOKEN}
            return 400, {"non_field_errors": ["Unable to log in with provided credentials."]}
        if path.startswith("/bucket/") and path in alyx.database.files:
            return (400, {}) if authorization else (200, alyx.database.files[path])
        if path in alyx.database.files:
            login = (
                alyx.file_login and f"Basic {base64.b64encode(alyx.file_login.encode()).decode()}"
            )
            return (
                (401, {}) if login and authorization != login else (200, alyx.database.files[path])
            )
        if authorization != f"Token {TOKEN}" or fault == "expired":
            return 403, {"detail": "Invalid token."}
        if path == "/me":
            return 200, {"username": USER}
        if path == "/api/schema":
            return 200, SCHEMA.read_bytes()
        if path in ("/sessions", "/datasets"):
            return 200, self.page(path, dict(parse_qsl(address.query)), fault)
        return 404, {"detail": "Not found."}

    def page(self, path, query, fault):
        alyx = self.server
        records = alyx.database.find(path[1:], query)
        offset, limit = int(query.get("offset", 0)), int(query.get("limit", alyx.page_size))
        first = {"empty page": len(records), "repeated page": 0}.get(fault, offset)
        following = urlencode(query | {"limit": limit, "offset": offset + limit})
        return {
            "count": len(records) + {"shrunk": -1, "grown": 1}.get(fault, 0),
            "next": f"{alyx.url}{path}?{following}" if offset + limit < len(records) else None,
            "previous": None,
            "results": records[first : first + limit],
        }

    def log_message(self, *args):
        pass
