"""Template filters and tags."""

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join

register = template.Library()


@register.filter
def percent(share: float) -> str:
    """With enough digits that 99.96% does not read as all, nor 0.04% as none."""
    digits = 2 if 0 < min(share, 1 - share) < 0.001 else 1
    return f"{100 * share:.{digits}f}".removesuffix(".0") + "%"


@register.filter
def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@register.filter
def ticks(text: str) -> str:
    """What stands in backticks, as code."""
    pieces = enumerate(text.split("`"))
    return format_html_join(
        "", "{}", ([format_html("<code>{}</code>", one) if at % 2 else one] for at, one in pieces)
    )


@register.simple_tag(takes_context=True)
def tab(context: template.Context, page: str, title: str, *, exact: bool = False) -> str:
    """A link to one of the project's pages, marked while that or a page under it is open."""
    address, here = reverse(page, args=[context["project"].slug]), context["request"].path
    current = here == address if exact else here.startswith(address)
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>', address, "page" if current else "false", title
    )
