"""What every request passes through."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _

from annotation.errors import Refused
from annotation.relaying import translated

Handler = Callable[[HttpRequest], HttpResponse]


def is_htmx(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def at_public_url(get_response: Handler) -> Handler:
    """Take every request as made to the public URL, so that nothing depends on which headers a proxy passes on."""
    if not settings.PUBLIC_URL:
        raise MiddlewareNotUsed
    public = urlsplit(settings.PUBLIC_URL)

    def middleware(request: HttpRequest) -> HttpResponse:
        request.META |= {"HTTP_HOST": public.netloc, "wsgi.url_scheme": public.scheme}
        return get_response(request)

    return middleware


class PageMiddleware:
    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if is_htmx(request) and response.status_code == 302:
            # Followed by htmx, a redirect would put a whole page, often the login form, inside a fragment.
            response.status_code = 204
            response["HX-Redirect"] = response["Location"]
            del response["Location"]
        # Pages hold customers' words, and the back button must not bring back a pair that was answered.
        add_never_cache_headers(response)
        return response

    def process_view(self, request: HttpRequest, view: Handler, *arguments: object) -> HttpResponse | None:
        """PostgreSQL stores no NUL character, and an archive holds none. The API's fields refuse it by themselves."""
        fields = () if getattr(view, "csrf_exempt", False) else (*request.GET.values(), *request.POST.values())
        if any("\0" in value for value in fields):
            refusal = Refused(_("This text holds an invisible character that cannot be stored. Type it again."))
            return self.process_exception(request, refusal)
        return None

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, OverflowError):  # an id too large for the database
            exception = Refused(_("A number in this request is out of range."))
        if not isinstance(exception, Refused):
            return None
        message = translated(str(exception))
        if is_htmx(request):
            return HttpResponse(message, content_type="text/plain; charset=utf-8", status=400)
        return render(request, "400.html", {"exception": message}, status=400)
