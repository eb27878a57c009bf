"""Refusing a request that is too large, too deep or too frequent, before it costs anything."""

from collections.abc import Mapping
from typing import IO, Any

from allauth.core.internal import ratelimit
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.defaultfilters import filesizeformat
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

MAX_JSON_DEPTH = 30
SECRET_LINKS = ("/join/", "/setup/")


class BodyLimitMiddleware(MiddlewareMixin):
    """Django's own limit leaves out files, which it would spool to disk even for a stranger."""

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        uploads = getattr(getattr(view, "cls", None), "takes_uploads", False)
        limit = settings.MAX_UPLOAD_BYTES if uploads else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if length.isdecimal() and int(length) > limit:
            detail = f"The request is larger than the limit, {filesizeformat(limit)}."
            return JsonResponse({"detail": detail}, status=413)
        # Django would take such a body for an empty one, and the request could seem to succeed.
        if not length and "HTTP_TRANSFER_ENCODING" in request.META:
            detail = "Send the request with a Content-Length, not in chunks."
            return JsonResponse({"detail": detail}, status=411)
        return None


class IdLimitMiddleware(MiddlewareMixin):
    """An id too large for a database's column would fail the query instead of finding nothing."""

    def process_view(self, request: HttpRequest, view: Any, _: Any, parts: dict[str, Any]) -> None:
        if any(isinstance(part, int) and part >= 2**63 for part in parts.values()):
            raise Http404


class LinkLimitMiddleware(MiddlewareMixin):
    """The links that make accounts need no login, so they are limited as logging in is."""

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if not request.path_info.startswith(SECRET_LINKS):
            return None
        refusal: HttpResponse | None = ratelimit.consume_or_429(
            request, app="allauth.account", action="link", limit_get=True
        )
        return refusal


class ShallowJSONParser(JSONParser):
    """Whatever walks deeply nested data, the decoder included, would run out of stack."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        too_deep = ParseError(f"The JSON is nested more than {MAX_JSON_DEPTH} deep.")
        try:
            data = super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise too_deep from None
        level: list[Any] = [[data]]
        for _ in range(MAX_JSON_DEPTH + 1):
            inside = (one.values() if isinstance(one, dict) else one for one in level)
            level = [one for values in inside for one in values if isinstance(one, dict | list)]
        if level:
            raise too_deep
        return data
