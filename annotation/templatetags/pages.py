"""Tags and filters that every template may use."""

from django import template
from django.templatetags.static import static
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from annotation.relaying import translated

register = template.Library()
register.filter(translated)


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    if share is None:
        return "–"
    # Translators: a percentage, such as 85%
    return gettext("%(number)s%%") % {"number": number_format(round(100 * share, decimals), decimals)}
