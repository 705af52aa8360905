"""The HTTP client for an endpoint, which sends the text and the key there and nowhere else."""

from __future__ import annotations

import ipaddress
import json
import ssl
from typing import Any
from urllib.parse import urlsplit

import openai

from ...util.errors import PlugcorefError

# Not OPENAI_API_KEY: a key for one service must not go to whichever server is named.
KEY_VARIABLE = "PLUGCOREF_API_KEY"
RETRIES = 4
FAILED_GENERATION = "plugcoref-failed-generation"  # headers that the hooks add to a response
REDIRECT = "plugcoref-redirect"

_HEADERS = frozenset(("host", "content-length", "content-type", "accept", "accept-encoding"))


def client_for(url: str, key: str, timeout: float) -> openai.OpenAI:
    """It retries time-outs, 429 and 5xx with backoff, and honours Retry-After."""

    def set_headers(request: Any) -> None:
        """The client makes headers of OPENAI_* variables, which are meant for one service."""
        for name in set(request.headers) - _HEADERS:
            del request.headers[name]
        request.headers["User-Agent"] = "plugcoref"
        request.headers["Authorization"] = f"Bearer {key or 'none'}"

    options: dict[str, Any] = {}
    if _is_this_machine(_host_of(url)):  # a proxy would be another party
        options = {"trust_env": False, "verify": ssl.create_default_context()}
    options["event_hooks"] = {
        "request": [set_headers],
        "response": [_stay_with_the_server, _raise_error_body],
    }
    return openai.OpenAI(
        base_url=url,
        api_key="none",
        timeout=timeout,
        max_retries=RETRIES,
        http_client=openai.DefaultHttpxClient(**options),
    )


def _host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        valid = False
    if not (valid and parts.hostname):
        raise PlugcorefError("the endpoint must be a URL such as http://HOST:PORT/v1")
    if parts.username or parts.password or parts.query:
        raise PlugcorefError(f"the endpoint takes no credentials or query; set {KEY_VARIABLE}")
    return parts.hostname


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _stay_with_the_server(response: Any) -> None:
    """A redirect is followed only to another path, or from HTTP to HTTPS."""
    if response.has_redirect_location:
        asked = response.request.url
        target = asked.join(response.headers["location"])
        is_near = (target.host, target.port) == (asked.host, asked.port)
        if not (is_near and target.scheme in (asked.scheme, "https")):
            response.headers[REDIRECT] = response.headers.pop("location")


def _raise_error_body(response: Any) -> None:
    """A router sends the status 200 before its provider has failed. This gives the real one."""
    if response.status_code != 200:
        return
    try:
        body = json.loads(response.read())
        choice = (body.get("choices") or [{}])[0]
        error = body.get("error") or choice.get("error") or choice.get("finish_reason") == "error"
    except (ValueError, AttributeError, LookupError, TypeError):
        return
    if error:
        code = str(error.get("code")) if isinstance(error, dict) else ""
        response.status_code = int(code) if code.isdecimal() and 400 <= int(code) < 600 else 502
        said = error.get("message", error) if isinstance(error, dict) else error
        cause = "its generation ended in an error" if error is True else said
        response.headers[FAILED_GENERATION] = json.dumps(cause)
