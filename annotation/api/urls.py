from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from rest_framework.routers import SimpleRouter

from annotation.api import (
    answers,
    classifier,
    decisions,
    docs,
    exports,
    findings,
    imports,
    jobs,
    projects,
    team,
    utterances,
)

RESOURCES = {
    "members": team.Members,
    "invitations": team.Invitations,
    "imports": imports.Imports,
    "utterances": utterances.Utterances,
    "intents": utterances.Intents,
    "pairs": answers.Pairs,
    "answers": answers.Answers,
    "decisions": decisions.Decisions,
    "findings": findings.Findings,
    "synonyms": utterances.Synonyms,
    "jobs": jobs.Jobs,
    "exports": exports.Exports,
}

router = SimpleRouter(use_regex_path=False)
router.register("projects", projects.Projects, "projects")
for name, endpoints in RESOURCES.items():
    router.register(f"projects/<int:project>/{name}", endpoints, name)
router.register("projects/<int:project>", classifier.Classifier, "classifier")


@csrf_exempt
@login_not_required
def no_such_endpoint(request: HttpRequest) -> JsonResponse:
    detail = "There is no such endpoint. Each ends with a slash, and /api/v1/docs/ lists them."
    return JsonResponse({"detail": detail}, status=404)


urlpatterns = [
    path("docs/", docs.reference, name="api_docs"),
    path("schema/", docs.Document.as_view(), name="api_schema"),
    *router.urls,
    re_path("", no_such_endpoint),
]
