"""Who may do what. No cookie is used, so a browser never lends its rights to another page."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wifix.web import peers, tokens

_PUBLIC = re.compile(r"/(|docs|openapi\.json|healthz|now|static/.*)")  # these hold nothing of the site
_FOR_DEVICES = ("/api/scans", "/data", "/ws")
_TOKEN_IN_PATH = re.compile(r"/t/([^/]+)/*(/.*)")
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip", "via")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Lets a request through by its token or, if `trust_owner`, because it comes from our own user.

    A device's token puts its name in `scope["device"]`, and the routes then use no other.
    """

    def __init__(self, app: ASGIApp, token: str, trust_owner: bool) -> None:
        self._app, self._token, self._trust_owner = app, token, trust_owner

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        given = given.strip() if scheme.lower() == "bearer" else ""
        if in_path := _TOKEN_IN_PATH.fullmatch(scope["path"]):  # FIND3's apps can set nothing but an address
            given, scope["path"] = in_path.groups()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                keep = "no-cache" if _PUBLIC.fullmatch(scope["path"]) else "no-store"
                MutableHeaders(scope=message).update({**_HEADERS, "Cache-Control": keep})
            await send(message)

        if not (refusal := self._refusal(scope, headers, given)):
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            status, reason = refusal
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            await JSONResponse({"detail": reason}, status, challenge)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope, headers: Headers, given: str) -> tuple[int, str] | None:
        if scope["type"] == "websocket" and scope["path"] != "/ws":
            return 404, "no such socket"
        if tokens.same(given, self._token):
            return None
        host = headers.get("host", "")
        if self._trust_owner and not _LOOPBACK_HOST.fullmatch(host):  # a page that re-pointed its own name
            return 403, "this server answers to localhost only; for other names, start it with a token"
        if self._trust_owner and any(name in headers for name in _PROXY_HEADERS):  # it would lend its user
            return 403, "behind a proxy, start this server with a token"
        if _PUBLIC.fullmatch(scope["path"]):
            return None
        if device := tokens.device_of(self._token, given):
            scope["device"] = device
            return None if scope["path"] in _FOR_DEVICES else (403, "this token is only for sending scans")
        own_origin = f"{'https' if scope['scheme'] in ('https', 'wss') else 'http'}://{host}"
        own_page = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if self._trust_owner and not (own_page and headers.get("origin", own_origin) == own_origin):
            return 403, "requests from other web pages are refused"
        if self._trust_owner and peers.is_trusted(scope["client"], scope["server"]):
            return None
        return 401, "the token is wrong" if given else "a token is required"
