"""The Export screen, and restoring a project from its archive."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from annotation import archive, exporting
from annotation.access import Request, require_creator, requires
from annotation.errors import Refused
from annotation.exporting import Content, Options
from annotation.formats import WRITERS, limits
from annotation.formats.labels import CONFIDENT
from annotation.middleware import is_htmx
from annotation.models import File, Import, Job, Project, Role

TABS = {
    "utterances": Content.UTTERANCES.label,
    "bot": gettext_lazy("Update your bot"),
    "changes": Content.CHANGES.label,
    "answers": Content.ANSWERS.label,
    "archive": Content.ARCHIVE.label,
}


class ExportForm(forms.Form):
    """Shares are typed as percentages. `Options.check` judges the rest."""

    content = forms.CharField(required=False)
    format = forms.CharField(required=False)
    predictions = forms.ChoiceField(choices=[(name, name) for name in ("all", "sure", "none")], required=False)
    confidence = forms.FloatField(min_value=0, max_value=100, required=False)
    split = forms.BooleanField(required=False)
    test_share = forms.FloatField(min_value=1, max_value=99, required=False)
    since = forms.IntegerField(min_value=1, max_value=2**63 - 1, required=False)

    def options(self) -> Options:
        if not self.is_valid():
            raise Refused(_("A confidence lies between 0 and 100, and a test share between 1 and 99."))
        data = self.cleaned_data
        sure = CONFIDENT if data["confidence"] is None else data["confidence"] / 100
        return Options(
            content=data["content"] or Content.UTTERANCES.value,
            format=data["format"] or "csv",
            confirmed_only=data["predictions"] == "none",
            min_confidence={"all": 0.0, "sure": sure}.get(data["predictions"]),
            test_share=(data["test_share"] or 20) / 100 if data["split"] else None,
            since=data["since"],
        )


@requires(Role.ADMIN, even_archived=True)
def exports(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        job = exporting.start(project, request.user, ExportForm(request.POST).options())
        return _show(request, project, job) if is_htmx(request) else redirect("export", project.pk, job.pk)
    exporting.clear_old(project)
    return _page(request, project, request.GET.get("tab", ""))


@requires(Role.ADMIN, even_archived=True)
def export(request: Request, project: Project, job: int) -> HttpResponse:
    found = get_object_or_404(exporting.exports(project), pk=job)
    if request.method == "POST":
        exporting.hurry(found)
    if found.is_unfinished and request.GET.get("waiting") == _awaited(found):
        return HttpResponse(status=204)  # nothing new to read out, and the button keeps its focus
    if is_htmx(request):
        return _show(request, project, found)
    return _page(request, project, found.arguments["content"], found)


def _awaited(job: Job) -> str:
    return job.waits_for.kind if job.waits_for and job.waits_for.is_unfinished else ""


def _page(request: Request, project: Project, tab: str, job: Job | None = None) -> HttpResponse:
    tab = tab if tab in TABS else "utterances"
    earlier = exporting.exports(project).filter(arguments__content=tab, state=Job.State.DONE)
    context = {
        "project": project,
        "screen": "exports",
        "tabs": TABS,
        "tab": tab,
        "job": job,
        "awaited": job and _awaited(job),
        "writers": WRITERS,
        "confident": round(100 * CONFIDENT),
        "batches": project.imports.filter(status=Import.Status.DONE).defer("kept").order_by("-trusted", "-pk"),
        "earlier": earlier.exclude(pk=job.pk if job else 0),
    }
    return render(request, "exports/page.html", context)


def _show(request: Request, project: Project, job: Job) -> HttpResponse:
    response = render(request, "exports/job.html", {"project": project, "job": job, "awaited": _awaited(job)})
    response["Content-Location"] = reverse("export", args=[project.pk, job.pk])
    return response


def attachment(name: str, media_type: str, content: bytes | File) -> HttpResponseBase:
    headers = {"Content-Type": media_type, "Content-Disposition": content_disposition_header(True, name)}
    if isinstance(content, bytes):
        return HttpResponse(content, headers=headers)
    return StreamingHttpResponse(content.stream(), headers=headers | {"Content-Length": str(content.size)})


@requires(Role.ADMIN)
def download(request: Request, project: Project, job: int, list_of_changes: bool = False) -> HttpResponseBase:
    file = exporting.download(get_object_or_404(exporting.exports(project), pk=job), list_of_changes)
    if file is None:
        raise Http404
    return attachment(file.name, file.media_type, file)


@require_POST
@requires(Role.ADMIN, even_archived=True)
def update_bot(request: Request, project: Project) -> HttpResponseBase:
    """The browser sends the bot's file once for the report and again for the download, so that nothing is stored."""
    upload = request.FILES.get("file")
    try:
        if upload is None:
            raise Refused(_("Choose your bot's file first."))
        options = ExportForm(request.POST).options()
        result = exporting.update_bot(project, upload.name or "", upload.read(limits.MAX_FILE_BYTES + 1), options)
    except Refused as error:
        if not is_htmx(request):
            raise
        return render(request, "exports/bot_report.html", {"error": error})
    if is_htmx(request):
        context = {"project": project, "report": result.report, "name": result.name}
        return render(request, "exports/bot_report.html", context)
    if "list_of_changes" in request.POST:
        return attachment("left-out-and-changed.csv", "text/csv; charset=utf-8", result.list_of_changes())
    return attachment(result.name, result.media_type, result.content)


def restore_archive(request: Request) -> HttpResponse:
    require_creator(request.user)
    if request.method != "POST":
        return render(request, "exports/restore.html")
    try:
        if (upload := request.FILES.get("file")) is None:
            raise Refused(_("Choose an archive first."))
        project, notes = archive.restore(upload, request.user, "own_work" in request.POST)
    except Refused as error:
        return render(request, "exports/restore.html", {"error": error}, status=400)
    messages.success(request, _("The project is restored. Invite your team from its Team page."))
    for note in notes:
        messages.warning(request, note)
    return redirect("overview", project.pk)


urlpatterns = [
    path("projects/restore/", restore_archive, name="restore_archive"),
    path("projects/<int:project>/exports/", exports, name="exports"),
    path("projects/<int:project>/exports/bot/", update_bot, name="update_bot"),
    path("projects/<int:project>/exports/<int:job>/", export, name="export"),
    path("projects/<int:project>/exports/<int:job>/download/", download, name="download_export"),
    path(
        "projects/<int:project>/exports/<int:job>/changes/",
        download,
        {"list_of_changes": True},
        name="download_export_changes",
    ),
]
