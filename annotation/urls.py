from django.urls import include, path

# The modules of annotation.views, each with its own `urlpatterns`.
SCREENS = [
    "accounts",
    "answer",
    "answers",
    "classifier",
    "exports",
    "health",
    "history",
    "imports",
    "intents",
    "jobs",
    "overview",
    "projects",
    "review",
    "selection",
    "settings",
    "status",
    "synonyms",
    "team",
    "tokens",
    "utterances",
]

urlpatterns = [
    *(path("", include(f"annotation.views.{screen}")) for screen in SCREENS),
    path("api/v1/", include("annotation.api.urls")),
]
