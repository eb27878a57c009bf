"""What the REST framework's settings name."""

import logging
from typing import Any

from django.core.exceptions import ValidationError
from django.db import DataError, OperationalError
from rest_framework import exceptions
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler

log = logging.getLogger(__name__)


class Pages(CursorPagination):
    ordering = "pk"
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def decode_cursor(self, request: Request) -> Cursor | None:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position and not str(cursor.position).isdecimal():
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor


class AnyAccept(DefaultContentNegotiation):
    """Some endpoints answer with a file, so a client that accepts only its type is not refused."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        try:
            return super().select_renderer(request, renderers, format_suffix)
        except exceptions.NotAcceptable:
            return renderers[0], renderers[0].media_type


def handle_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """The functions that pages, commands and the API share refuse with Django's ValidationError."""
    if isinstance(error, ValidationError):
        error = exceptions.ValidationError({"detail": " ".join(error.messages)})
    if isinstance(error, DataError | OverflowError):  # such as a time zone of +23:00, or the year 1
        error = exceptions.ValidationError({"detail": "A value is out of the database's range."})
    if isinstance(error, OperationalError):  # a full disk, or a database that is down or busy
        log.error("the database failed a request: %s", error)
        detail = "The server cannot use its database just now. Try again."
        return Response({"detail": detail}, 503, headers={"Retry-After": "2"})
    return exception_handler(error, context)
