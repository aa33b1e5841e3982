"""Access control, by the Host header, the site that a browser's request comes from, and the API key."""

import hmac
import ipaddress
import re
from collections.abc import Collection
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sayback.option_names import formatting_options
from sayback.web.layout import as_control, as_parameter
from sayback.web.replies import Refusal, refuse

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return False


@dataclass
class Access:
    """Middleware that refuses unauthorised requests, and adds security headers to every response.

    It decides from the headers alone, so a refused body is never read. It also sets how error messages name options: as
    the page's controls, or as query parameters.
    """

    app: ASGIApp
    api_key: str | None
    open_paths: Collection[str]  # which need no key
    local_name: str | None  # what the service is called, if it listens on loopback only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        is_page = scope["type"] == "http" and "sayback-page" in Headers(scope=scope)
        with formatting_options(as_control if is_page else as_parameter):
            await (refuse(refusal) if refusal else self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Refusal | None:
        headers = Headers(scope=scope)
        # DNS rebinding: another site can point its name at 127.0.0.1, and a browser would let it read the answers.
        host = re.sub(r":\d*\Z", "", headers.get("host", "localhost")).strip("[]").lower()
        if self.local_name and not (host in ("localhost", self.local_name.lower()) or is_loopback(host)):
            remedy = "Ask for localhost. To serve other machines, start the service with --host."
            return Refusal(403, "the Host header names another machine", remedy)
        if scope["method"] == "POST" and headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return Refusal(403, "the request comes from another site's page", "Use the service's own page.")
        if self.api_key and scope["path"] not in self.open_paths:
            scheme, _, key = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer":
                return Refusal(401, "this service needs an API key", "Send it as Authorization: Bearer KEY.")
            if not hmac.compare_digest(key.strip().encode("latin-1"), self.api_key.encode()):
                return Refusal(401, "the API key is wrong", "Give the one that the service was started with.")
        return None
