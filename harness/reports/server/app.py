"""The server's addresses. None takes a path, and none writes."""

from collections.abc import Mapping
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException

from harness.errors import ConfigError, HarnessError
from harness.processes.faults import Reason
from harness.reports.page.document import Contents, render_body, render_page
from harness.reports.server import answers
from harness.reports.server.hosts import AllowedHosts
from harness.reports.server.watch import WatchedFolder
from harness.store.search import Searcher

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page has the rest of its policy
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def make_app(watched: WatchedFolder, hosts: AllowedHosts) -> Flask:
    app = Flask(__name__, static_folder=None, template_folder=None)

    @app.before_request
    def check_host() -> None:
        if request.headers.get("Host", "") not in hosts:
            abort(403, "this server does not go by that name; use its address, or name it with --host")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HarnessError)
    def explain_ours(error: HarnessError) -> Response:
        return _text(str(error), 404 if isinstance(error, ConfigError) else 503)

    @app.errorhandler(HTTPException)
    def explain_http(error: HTTPException) -> Response:
        return _text(error.description or error.name, error.code or 500)

    @app.get("/")
    def page() -> Response:
        try:
            news = _news(watched, seen={})
        except HarnessError as error:
            if _run_number() is not None:
                raise
            news = {"status": f"Waiting: {error}", "title": watched.folder.name}
        body = news.pop("body", None) or render_body(Contents(news["title"], (), "", {}), is_live=True)
        data = {**news.pop("data", {}), "live": {**news, "reasons": list(Reason)}}
        return Response(render_page(news["title"], body, data, is_live=True), mimetype="text/html")

    @app.get("/news")
    def news() -> Response:
        return jsonify(_news(watched, request.args))

    @app.get("/games")
    def games() -> Response:
        with Searcher(watched.folder, _run_number()) as store:
            try:
                return jsonify(answers.found_games(store, request.args))
            except ValueError as error:
                abort(400, str(error))

    @app.get("/games/<id_prefix>")
    def game(id_prefix: str) -> Response:
        with Searcher(watched.folder, _run_number()) as store:
            return jsonify(answers.replay(store, id_prefix))

    @app.get("/runs")
    def runs() -> Response:
        with Searcher(watched.folder) as store:
            return jsonify(answers.runs(store))

    return app


def _news(watched: WatchedFolder, seen: Mapping[str, str]) -> dict[str, Any]:
    """`seen` has the `change` and the `version` that the page was last told, so that it gets only what is new."""
    glance = watched.glance(_run_number())
    tables = watched.tables(glance)
    news: dict[str, Any] = {
        "title": glance.run.name,
        "status": answers.status(glance, tables, watched.problem),
        "run": glance.run.number,
        "runKey": glance.run.started,
        "isFinished": glance.run.finished,
        "runs": f"{glance.latest.started} {glance.latest.finished}",
        "change": glance.change,
        "version": tables.version if tables else "",
    }
    if tables and tables.version != seen.get("version"):
        news |= {"body": tables.body, "data": tables.data}
    if tables and tables.summary and ("body" in news or glance.change != seen.get("change")):
        newest = glance.run if glance.taken > tables.made else tables.run
        news["data"] = {**news.get("data", {}), **tables.plotted(newest)}
    return news


def _run_number() -> int | None:
    text = request.args.get("run", "")
    if text and not (text.isdecimal() and len(text) < 10):
        abort(400, "run must be a number from `harness runs`")
    return int(text) if text else None


def _text(message: str, status: int) -> Response:
    return Response(message.encode(errors="backslashreplace"), status, mimetype="text/plain")
