"""Serves the page on loopback, and only to whoever has the token in its address."""

import contextlib
import logging
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from http import HTTPStatus

import flask
from flask import request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.serving import BaseWSGIServer, make_server

from realmcheck.errors import BadInput, RealmcheckError
from realmcheck.explore.web.page import Page, Request, Shown
from realmcheck.formats.files import first_problem
from realmcheck.views.templating import ASSETS, render

LOOPBACK = "127.0.0.1"

_LARGEST_REQUEST = 32 * 2**20
_TEXT = {"Content-Type": "text/plain; charset=utf-8"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@contextlib.contextmanager
def listening(page: Page, port: int) -> Iterator[tuple[str, BaseWSGIServer]]:
    """The page's address, and its server."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise BadInput(
            f"cannot use port {port}: {error.strerror}; choose another --port"
        ) from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # No cookie holds it: a browser would send that to every other port of this machine.
        port, token = listener.getsockname()[1], secrets.token_hex(24)
        app = _app_of(page, token)
        _guard(app, port, token)
        logging.getLogger("werkzeug").disabled = True
        with make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno()) as server:
            yield f"http://{LOOPBACK}:{port}/?token={token}", server


def _guard(app: flask.Flask, port: int, token: str) -> None:
    @app.before_request
    def refuse_others() -> ResponseReturnValue | None:
        """The Host stops a name that is made to resolve to loopback, and the rest another site."""
        host, site = request.headers.get("Host"), request.headers.get("Sec-Fetch-Site")
        if (
            secrets.compare_digest(request.args.get("token", "").encode(), token.encode())
            and host in (f"{LOOPBACK}:{port}", f"localhost:{port}")
            and request.origin in (None, f"http://{host}")
            and (site in (None, "none", "same-origin") or request.path == "/")
        ):
            return None
        cure = "open the address that `realmcheck explore --web` printed, with its token"
        return cure, HTTPStatus.FORBIDDEN, _TEXT

    @app.after_request
    def confine(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(Exception)
    def explain(error: Exception) -> ResponseReturnValue:
        """The session goes on whatever happens, so that the work so far can be saved."""
        if isinstance(error, RequestEntityTooLarge):
            return "a file may have up to 32 MB", HTTPStatus.REQUEST_ENTITY_TOO_LARGE, _TEXT
        if isinstance(error, HTTPException):
            return error.name, error.code or HTTPStatus.BAD_REQUEST, _TEXT
        if isinstance(error, ValidationError):
            return first_problem(error)[1], HTTPStatus.BAD_REQUEST, _TEXT
        if isinstance(error, RealmcheckError):
            return str(error), HTTPStatus.CONFLICT, _TEXT
        return f"internal error: {error!r}", HTTPStatus.INTERNAL_SERVER_ERROR, _TEXT


def _app_of(page: Page, token: str) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=ASSETS, static_url_path="")
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST
    turn = threading.Lock()

    def in_turn(make: Callable[[], str], kind: str = "text/html") -> flask.Response:
        with turn:
            return flask.Response(make().encode(errors="replace"), mimetype=kind)

    def shown() -> Shown:
        return Shown.model_validate(request.args.to_dict())

    @app.get("/")
    def whole() -> flask.Response:
        return in_turn(lambda: render("page.html", view=page.view(), token=token))

    @app.get("/moves")
    def moves() -> flask.Response:
        actor, command = request.args.get("actor", ""), request.args.get("command", "")
        return in_turn(lambda: page.moves_of(shown(), actor, command))

    @app.get("/variables")
    def variables() -> flask.Response:
        return in_turn(lambda: page.variables(shown()))

    @app.get("/trace.itf.json")
    def exploration() -> flask.Response:
        return in_turn(lambda: page.exploration(shown()), "application/json")

    @app.get("/trace.svg")
    def diagram() -> flask.Response:
        return in_turn(lambda: page.diagram(shown()), "image/svg+xml")

    @app.get("/progress")
    def progress() -> flask.Response:
        return flask.jsonify(page.progress_of(request.args.get("ticket", "")))

    @app.post("/cancel")
    def cancel() -> str:
        page.cancel(request.args.get("ticket", ""))
        return ""

    @app.post("/do")
    def do() -> flask.Response:
        if not request.is_json:
            flask.abort(HTTPStatus.UNSUPPORTED_MEDIA_TYPE)
        asked = Request.model_validate_json(request.get_data())
        return in_turn(lambda: page.do(asked))

    return app
