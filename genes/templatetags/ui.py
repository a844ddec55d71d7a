"""Small pieces that every template may use without loading them."""

from datetime import datetime
from functools import cache

from django import template
from django.conf import settings
from django.template import Context
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from genes.models import Gene
from skills.models import Project

register = template.Library()

MAX_COUNTED = 99
AGES = ((86_400, "d"), (3600, "h"), (60, "min"))
RECENT_DAYS = 14


@register.simple_tag
def icon(name: str) -> SafeString:
    """One of the symbols in static/vendor/lucide/icons.svg, written into the page to save a request."""
    return _icon(name)


@cache
def _icon(name: str) -> SafeString:
    sprite = (settings.BASE_DIR / "static/vendor/lucide/icons.svg").read_text()
    shapes = sprite.partition(f'<symbol id="{name}" viewBox="0 0 24 24">')[2].partition("</symbol>")[0]
    if not shapes:
        raise template.TemplateSyntaxError(f"There is no icon {name!r}.")
    return mark_safe(f'<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{shapes}</svg>')


@register.filter
def when(moment: datetime) -> SafeString:
    """An age while it is recent, then a date; the exact time is in the tooltip."""
    local, age = timezone.localtime(moment), timezone.now() - moment
    label = f"{local.day} {local:%b %Y}"
    if 0 <= age.days < RECENT_DAYS:
        seconds = int(age.total_seconds())
        label = next((f"{seconds // size} {unit} ago" for size, unit in AGES if seconds >= size), "just now")
    exact = f"{local:%Y-%m-%d %H:%M:%S %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, label)


@register.filter
def person(author: str) -> str:
    """A git author without the e-mail address."""
    return author.partition(" <")[0] or author


@register.simple_tag(takes_context=True)
def current(context: Context, variable: str, value: str) -> SafeString:
    """Marks the link to where the reader is."""
    return mark_safe(' aria-current="page"' if context.get(variable) == value else "")


@register.simple_tag
def waiting_count(project: Project) -> str:
    count = Gene.objects.filter(project=project, waiting_revision__isnull=False)[: MAX_COUNTED + 1].count()
    return f"{MAX_COUNTED}+" if count > MAX_COUNTED else str(count or "")


@register.simple_tag
def copyable(text: str) -> SafeString:
    return format_html(
        '<div class="copyable"><pre>{}</pre><button type="button" class="btn small">Copy</button></div>', text
    )
