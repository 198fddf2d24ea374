"""The routes, the pages and the replies to errors, put together."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from wifix.web import forms
from wifix.web.routes import find3, model, positions, scans, site, survey
from wifix.web.venue import Venue
from wifix_broker_worker.connection import StoreError
from wifix_scans.errors import WifixError
from wifix_scans.mqtt import BrokerError

_STATIC = Path(__file__).with_name("static")
_STATUSES = {StoreError: 503, BrokerError: 503, ValueError: 422, WifixError: 409, OSError: 507}


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        components = document.setdefault("components", {})
        components.setdefault("schemas", {}).update(forms.schemas)
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}, {}]
        return document


def build(venue: Venue) -> FastAPI:
    app = _App(
        title="wifix",
        version=version("wifix"),
        summary="Indoor positions, their history, zones and a live stream; scans in.",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.venue = venue
    for module in (positions, scans, find3, site, survey, model):
        app.include_router(module.router)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_route("/", lambda _: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    app.add_route("/docs", lambda _: FileResponse(_STATIC / "docs.html"), include_in_schema=False)
    app.add_route("/healthz", lambda _: forms.reply({"status": "ok"}), include_in_schema=False)
    for error in (WifixError, OSError, ClientDisconnect, RequestValidationError):
        app.add_exception_handler(error, _explain)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        causes = (f"{cause['loc'][-1]}: {cause['msg']}" for cause in error.errors())
        return forms.reply(forms.Problem("; ".join(causes)), 422)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
    return forms.reply(forms.Problem(str(error)), status)
