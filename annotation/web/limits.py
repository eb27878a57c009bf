"""Refusing an oversized request before any of it is read."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.defaultfilters import filesizeformat
from django.utils.deprecation import MiddlewareMixin


class BodyLimitMiddleware(MiddlewareMixin):
    """Django's own limit leaves out files, which it would spool to disk even for a stranger."""

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        uploads = getattr(getattr(view, "cls", None), "takes_uploads", False)
        limit = settings.MAX_UPLOAD_BYTES if uploads else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if length.isdecimal() and int(length) > limit:
            detail = f"The request is larger than the limit, {filesizeformat(limit)}."
            return JsonResponse({"detail": detail}, status=413)
        return None
