"""The address at which people reach the site, when a proxy stands in front of it."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured, MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase

FORM = re.compile(
    r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w~-][\w.~-]*)*/?", re.A | re.I
)
YEAR = 365 * 24 * 3600


def settings_for(url: str) -> dict[str, Any]:
    """All that follows from SKYSIFT_URL."""
    if not FORM.fullmatch(url):
        raise ImproperlyConfigured("SKYSIFT_URL must be like https://example.org/sky/")
    parts = urlsplit(url)
    secure, prefix = parts.scheme == "https", parts.path.rstrip("/")
    # As a browser writes it.
    host = parts.netloc.lower().removesuffix(":443" if secure else ":80")
    found = {
        "SITE_URL": f"{parts.scheme}://{host}{prefix}/",
        "CSRF_TRUSTED_ORIGINS": [f"{parts.scheme}://{host}"],
        "FORCE_SCRIPT_NAME": prefix or None,
        "STATIC_URL": f"{prefix}/static/",
        "SESSION_COOKIE_PATH": f"{prefix}/",
        "CSRF_COOKIE_PATH": f"{prefix}/",
        # Skysift has no TLS of its own, so such an address can only be a proxy's.
        "ALLAUTH_TRUSTED_PROXY_COUNT": int(secure),
    }
    if not secure:
        return found
    return found | {
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https"),
        "SECURE_SSL_REDIRECT": True,
        "SECURE_REDIRECT_EXEMPT": [f"^{re.escape(f'{prefix}/healthz'[1:])}$"],
        "SESSION_COOKIE_SECURE": True,
        "CSRF_COOKIE_SECURE": True,
        "SECURE_HSTS_SECONDS": YEAR,
        # HSTS for subdomains and in browsers' preload lists would bind other people's sites.
        "SILENCED_SYSTEM_CHECKS": ["security.W005", "security.W021"],
    }


class AddressMiddleware:
    """Makes a request look as the browser sent it, whatever the proxy did to its address."""

    def __init__(self, respond: Callable[[HttpRequest], HttpResponseBase]) -> None:
        if not settings.SITE_URL:
            raise MiddlewareNotUsed
        self.respond = respond
        self.host = urlsplit(settings.SITE_URL).netloc
        self.prefix = settings.FORCE_SCRIPT_NAME or ""

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        request.get_host()  # refuses a name that is not ours
        request.META["HTTP_HOST"] = self.host
        if f"{request.path_info}/".startswith(f"{self.prefix}/"):
            request.path_info = request.path_info.removeprefix(self.prefix) or "/"
            request.path = self.prefix + request.path_info
        # Another site on this host may use the same cookie names. Browsers send ours first, since
        # its path is longer, and Django keeps the last.
        cookies = request.META.get("HTTP_COOKIE", "").split(";")
        request.META["HTTP_COOKIE"] = ";".join(reversed(cookies))
        return self.respond(request)
