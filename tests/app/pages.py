"""Asking for pages by the name of their URL, with objects for arguments."""

from django.urls import reverse

MARKUP = "<img src=x onerror=alert(1)>"


def address(view, arguments):
    return reverse(view, args=[getattr(argument, "pk", argument) for argument in arguments])


def get(web, view, *arguments, **query):
    return web.get(address(view, arguments), query)


def post(web, view, *arguments, **data):
    """As htmx would."""
    return web.post(address(view, arguments), data, headers={"HX-Request": "true"})
