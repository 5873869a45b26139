from django.urls import include, path

from annotation.views import (
    accounts,
    answer,
    answers,
    classifier,
    exports,
    health,
    history,
    imports,
    intents,
    jobs,
    overview,
    projects,
    review,
    selection,
    settings,
    status,
    synonyms,
    team,
    tokens,
    utterances,
)

screens = [
    accounts,
    answer,
    answers,
    classifier,
    exports,
    health,
    history,
    imports,
    intents,
    jobs,
    overview,
    projects,
    review,
    selection,
    settings,
    status,
    synonyms,
    team,
    tokens,
    utterances,
]

urlpatterns = [
    *(pattern for screen in screens for pattern in screen.urlpatterns),
    path("api/v1/", include("annotation.api.urls")),
]
