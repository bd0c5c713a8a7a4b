"""The HTTP server. It listens on loopback, and requires a token in every path."""

import logging
import secrets
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

import waitress
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from wsd.errors import UsageError, WSDError
from wsd.label.records import Answer
from wsd.label.session import ConflictError, Json, LabellingSession

_LOOPBACK = "127.0.0.1"
_MAX_REQUEST_SIZE = 1 << 16  # bytes
# Flask would use the system's table, which maps .js to text/plain on some Windows machines.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def run_server(session: LabellingSession, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve the page until Ctrl-C. `on_ready` receives its URL once the port is open."""
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # requests are meant to queue
    try:
        server: Any = waitress.create_server(
            create_app(session, token),
            host=_LOOPBACK,
            port=port,
            threads=1,
            max_request_body_size=_MAX_REQUEST_SIZE,
        )
    except OSError as error:
        raise UsageError(f"port {port}: {error.strerror}; choose another with --port") from None
    on_ready(f"http://{_LOOPBACK}:{server.effective_port}/{token}/")
    server.run()


def create_app(session: LabellingSession, token: str) -> Flask:
    """Return the application. Its paths start with the token, since cookies cross ports."""
    app = Flask(__name__, static_url_path=f"/{token}")

    @app.before_request
    def check_request() -> None:
        # After DNS rebinding, another site still sends its own name in the Host header.
        is_local = request.host.partition(":")[0] in (_LOOPBACK, "localhost")
        is_same_origin = request.headers.get("Origin") in (None, f"http://{request.host}")
        has_token = secrets.compare_digest(request.path.split("/")[1].encode(), token.encode())
        if not (is_local and is_same_origin and has_token):
            abort(403, "open the address that `wsd label` printed, which changes at each start")

    @app.after_request
    def set_headers(response: Response) -> Response:
        if request.endpoint in ("static", "get_page") and response.status_code == 200:
            response.mimetype = _MEDIA_TYPES[PurePosixPath(request.path).suffix.lower() or ".html"]
        response.headers.update(_SECURITY_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def handle_http_error(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 400

    @app.errorhandler(WSDError)
    def handle_wsd_error(error: WSDError) -> tuple[Json, int]:
        return {"error": str(error)}, 409 if isinstance(error, ConflictError) else 422

    @app.errorhandler(OSError)
    def handle_os_error(error: OSError) -> tuple[Json, int]:
        fix = "close it in any other program, and check that it can be written"
        return {"error": f"{error.filename}: {error.strerror}; {fix}"}, 503

    @app.get(f"/{token}/")
    def get_page() -> Response:
        return app.send_static_file("page.html")

    @app.get(f"/{token}/state")
    def get_state() -> Json:
        return session.get_state(request.args.get("line"))

    @app.get(f"/{token}/review")
    def list_answers() -> Json:
        query = request.args
        sense, text = query.get("sense", ""), query.get("text", "")
        limit = query.get("limit", 200, type=int)
        return session.list_answers(sense, text, "disagreements" in query, limit)

    @app.post(f"/{token}/answer")
    def save_answer() -> Json:
        answer = Answer(_get_field("label"), _get_field("skip"))
        return session.save_answer(_get_field("id"), answer, _get_expected_answer())

    @app.post(f"/{token}/undo")
    def undo_answer() -> Json:
        return session.undo_answer(_get_field("id"), _get_expected_answer())

    @app.post(f"/{token}/lost")
    def resolve_lost_answers() -> Json:
        return session.resolve_lost_answers(restore=_get_field("action") == "restore")

    return app


def _get_expected_answer() -> Answer:
    """Return the answer that the page showed when it sent the request."""
    return Answer(_get_field("was_label"), _get_field("was_skip"))


def _get_field(name: str) -> str:
    """Return a string of the request's JSON object, or "" if it has none of that name."""
    body = request.get_json()
    value = body.get(name, "") if isinstance(body, dict) else None
    return value if isinstance(value, str) else abort(400, "expected a JSON object of strings")
