"""The log: lines for a person, or one JSON object a line for a collector."""

import logging
import re
import time
from collections.abc import Callable
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest, HttpResponseBase
from django.utils.encoding import escape_uri_path

LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")
FORMATS: dict[str, dict[str, Any]] = {
    "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
    "json": {
        "()": "pythonjsonlogger.json.JsonFormatter",
        "fmt": "%(levelname)s %(name)s %(process)s %(message)s",
        "rename_fields": {"levelname": "level", "name": "logger", "exc_info": "traceback"},
        "timestamp": "time",
    },
}
SECRET_LINK = re.compile(r"(/(?:join|setup)/)[\w-]+")

log = logging.getLogger("annotation.requests")


def logging_for(form: str, level: str) -> dict[str, Any]:
    if form not in FORMATS or level not in LEVELS:
        raise ImproperlyConfigured(
            f"SKYSIFT_LOG_FORMAT is text or json, and SKYSIFT_LOG_LEVEL one of {', '.join(LEVELS)}"
        )
    handler = {"class": "logging.StreamHandler", "formatter": form, "filters": [_without_secrets]}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {form: dict(FORMATS[form])},
        "handlers": {"stderr": handler},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {"django": {"handlers": [], "level": "ERROR"}, "annotation": {"level": level}},
    }


def _without_secrets(record: logging.LogRecord) -> bool:
    """Whoever reads an invitation's or the first admin's link could use it."""
    record.msg, record.args = _hide_links(record.getMessage()), ()
    vars(record).pop("request", None)  # Django's own, which would be written with its address
    return True


def _hide_links(text: str) -> str:
    return SECRET_LINK.sub(r"\1-", text)


class RequestLogMiddleware:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        began = time.perf_counter()
        response = self.respond(request)
        if log.isEnabledFor(logging.INFO) and request.path_info != "/healthz":
            from allauth.core.internal.httpkit import get_client_ip

            # After a server error the database may be away, and the user cannot be looked up.
            user = getattr(request, "user", None) if response.status_code < 500 else None
            facts = {
                "method": request.method,
                "path": _hide_links(escape_uri_path(request.path)),
                "status": response.status_code,
                "ms": round(1000 * (time.perf_counter() - began), 1),
                "user": getattr(user, "username", ""),
                "client": get_client_ip(request),
            }
            log.info("%(method)s %(path)s %(status)s %(ms)s ms %(user)s", facts, extra=facts)
        return response
