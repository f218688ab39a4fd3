"""Serves the page on loopback, and only to itself: no other site can read or drive a session."""

import contextlib
import json
import socket
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from pydantic import ValidationError

from realmcheck.errors import BadInput, RealmcheckError
from realmcheck.explore.page import Page, Request
from realmcheck.formats.files import first_problem
from realmcheck.views.templating import ASSETS, render

LOOPBACK = "127.0.0.1"

_LARGEST_REQUEST = 32 * 2**20
_HTML, _JSON, _TEXT = "text/html", "application/json", "text/plain"
_ASSETS = {
    "/common.css": "text/css",
    "/page.css": "text/css",
    "/lanes.js": "text/javascript",
    "/page.js": "text/javascript",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Server(ThreadingHTTPServer):
    def __init__(self, page: Page, port: int) -> None:
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except OSError as error:
            raise BadInput(
                f"cannot use port {port}: {error.strerror}; choose another --port"
            ) from error
        self.page = page
        self.turn = threading.Lock()

    def server_bind(self) -> None:
        # HTTPServer's own would look up this machine's name.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _is_foreign(self) -> bool:
        """The Host stops a name that is made to resolve to loopback, and the rest another site."""
        hosts = self.headers.get_all("Host", [])
        own = [[f"{name}:{self.server.server_port}"] for name in (LOOPBACK, "localhost")]
        is_link = self.command == "GET" and self.path == "/"
        return (
            hosts not in own
            or self.headers.get("Origin") not in (None, f"http://{hosts[0]}")
            or (
                self.headers.get("Sec-Fetch-Site") not in (None, "none", "same-origin")
                and not is_link
            )
        )

    def do_GET(self) -> None:
        page, url = self.server.page, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        of_session: dict[str, tuple[str, Callable[[], str]]] = {
            "/": (_HTML, lambda: render("page.html", view=page.view())),
            "/moves": (
                _HTML,
                lambda: page.moves_of(query.get("actor", ""), query.get("command", "")),
            ),
            "/variables": (_HTML, page.variables),
            "/trace.itf.json": (_JSON, lambda: page.saved("explored.itf.json")),
            "/trace.svg": ("image/svg+xml", lambda: page.saved("explored.svg")),
        }
        if self._is_foreign():
            self._refuse()
        elif url.path in of_session:
            self._in_turn(*of_session[url.path])
        elif url.path in _ASSETS:
            self._send(HTTPStatus.OK, _ASSETS[url.path], (ASSETS / url.path[1:]).read_text("utf-8"))
        elif url.path == "/progress":
            self._send(HTTPStatus.OK, _JSON, json.dumps(page.progress))
        else:
            self._send(HTTPStatus.NOT_FOUND, _TEXT, "there is no such page")

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if self._is_foreign():
            self._refuse()
        elif self.headers.get_content_type() != _JSON:
            self._send(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, _TEXT, "a request is JSON")
        elif not (length.isdecimal() and len(length) < 10 and int(length) <= _LARGEST_REQUEST):
            self._send(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, _TEXT, "a file may have up to 32 MB")
        else:
            self._act(self.rfile.read(int(length)))

    def _act(self, body: bytes) -> None:
        if self.path == "/cancel":
            self.server.page.cancelled.set()
            self._send(HTTPStatus.OK, _TEXT, "")
        elif self.path == "/do":
            try:
                request = Request.model_validate_json(body)
            except ValidationError as error:
                self._send(HTTPStatus.BAD_REQUEST, _TEXT, first_problem(error)[1])
            else:
                self._in_turn(_HTML, lambda: self.server.page.do(request))
        else:
            self._send(HTTPStatus.NOT_FOUND, _TEXT, "there is no such page")

    def _in_turn(self, kind: str, make: Callable[[], str]) -> None:
        try:
            with self.server.turn:
                text = make()
        except RealmcheckError as error:
            self._send(HTTPStatus.CONFLICT, _TEXT, str(error))
        except Exception as error:
            # The session goes on, so that the work so far can be saved.
            self._send(HTTPStatus.INTERNAL_SERVER_ERROR, _TEXT, f"internal error: {error!r}")
        else:
            self._send(HTTPStatus.OK, kind, text)

    def _refuse(self) -> None:
        self._send(HTTPStatus.FORBIDDEN, _TEXT, f"only the page at {self.server.url} is served")

    def _send(self, status: HTTPStatus, kind: str, text: str) -> None:
        body = text.encode(errors="replace")
        headers = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in (_HEADERS | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
