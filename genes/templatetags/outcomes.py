from django import template

from genes.evidence.metrics import SUCCESS, find_metric

register = template.Library()


@register.filter
def measure(value: float | None, metric: str = SUCCESS) -> str:
    """A rate, or a value of another metric; a dash where nothing was reported."""
    return "\N{EN DASH}" if value is None else find_metric(metric).show(value)


@register.filter
def css_percent(share: float) -> str:
    return f"{share:.2%}"
