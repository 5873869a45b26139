"""A project goes into an archive and comes back whole; anything else that is offered as one is refused."""

import io
import json
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from annotation import archive, decisions, formats, importing, projects
from annotation.archive import layout
from annotation.errors import Refused
from annotation.models import Project
from tests.app.exchange import do_a_bit_of_everything, export, ids, intent, rows
from tests.app.helpers import find, work

VERSION_1 = (Path(__file__).parent / "fixtures" / "project-v1.intentloom.zip").read_bytes()


def restore(content, user, **options):
    project, _ = archive.restore(io.BytesIO(content), user, **options)
    work(project)
    return project


def work_of_people(project):
    """All that people put in, with texts and names in place of ids."""
    texts = dict(project.all_utterances.values_list("pk", "text"))

    def name(user):
        return user and user.username.removesuffix(" (archive)")

    return {
        "settings": [getattr(project, setting) for setting in projects.SETTINGS],
        "imports": [
            (i.name, i.status, i.trusted, i.kept, i.report, name(i.author)) for i in project.imports.order_by("pk")
        ],
        "labels": [row for row in rows(project) if row["origin"] in ("import", "decision")],
        "texts": list(project.all_utterances.order_by("pk").values_list("text", "state", "corrected")),
        "intents": sorted(project.intents.exclude(name="").values_list("name", "description", "colour")),
        "synonyms": list(project.synonyms.order_by("pk").values_list("entity", "value", "synonyms", "batch__name")),
        "answers": [
            (a.left.text, a.right.text, a.verdict, a.comment, a.flagged, name(a.author), a.created, a.withdrawn)
            for a in project.answers.order_by("pk")
        ],
        "decisions": [
            (
                (d.kind, d.text, name(d.author), d.created, d.withdrawn, name(d.withdrawn_by)),
                [texts[pk] for pk in d.examples + d.target_examples],
                list(d.placements.order_by("pk").values_list("utterance__text", "intent__name", "state")),
                list(project.answers.filter(pk__in=[d.answer_id or 0, *d.superseded]).values_list("created")),
            )
            for d in project.decisions.order_by("pk")
        ],
        "findings": set(
            project.findings.filter(kind__in=["relabelled", "flagged"]).values_list(
                "kind", "utterance__text", "settled"
            )
        ),
    }


def test_a_restored_project_holds_all_that_people_put_in(empty, admin, expert):
    do_a_bit_of_everything(empty, admin, expert)
    assert decisions.move(empty, admin, ids(empty, "track my parcel please"), intent(empty, "cancel")).superseded
    projects.update(empty, admin, guidelines="Be kind.", second_opinion=0.2, audit_method={"scorer": "barycenter"})
    work(empty)
    restored = restore(export(empty, content="archive")[0], admin)
    assert restored.pk != empty.pk
    assert work_of_people(restored) == work_of_people(empty)


def test_every_field_of_the_log_has_a_place_in_the_archive():
    """A field that is added to these models must be archived, or be listed here as derived."""
    derived = {
        "imports": {"job"},
        "intents": {"name", "description", "examples", "merged_into", "deleted", "typical"},
        "utterances": {"folded", "group"},
        "progress": {"error_rates"},
    }
    for name, table in layout.TABLES.items():
        fields = {field.name for field in table.model._meta.concrete_fields}
        assert fields - {*table.fields, "id", "project"} == derived.get(name, set())
    assert set(projects.SETTINGS) - set(layout.Settings.__struct_fields__) == {"archived"}


def test_an_archive_of_version_1_opens(admin):
    project = restore(VERSION_1, admin)
    disputed = project.answers.filter(left__text="i want a refund").order_by("pk")
    assert list(disputed.values_list("verdict", "author__username", "comment")) == [
        ("same", "admin (archive)", ""),
        ("different", "expert (archive)", "Not the same to me ✋"),
    ]
    assert project.utterances.count() == 30
    assert find(project, "parcel has not arrived").intent.name == "Late"
    assert b"- I fly to [Paris](city) tomorrow" in export(project, format="rasa")[0]
    decisions.undo(project, admin, project.decisions.get(kind="reject"))
    assert project.findings.open().filter(kind="relabelled").count() == 2


def test_authors_are_never_taken_for_the_accounts_of_the_same_name(admin, expert):
    first, second = restore(VERSION_1, admin), restore(VERSION_1, admin, own_work=True)
    authors = [{answer.author for answer in project.answers.all()} for project in (first, second)]
    assert [sorted(map(str, users)) for users in authors] == [
        ["admin (archive)", "expert (archive)"],
        ["admin", "expert (archive 2)"],
    ]
    assert not any(user.is_active or user.has_usable_password() for user in authors[0] | authors[1] - {admin})
    assert [member.user for member in first.members.all()] == [admin]


def test_an_import_that_is_under_way_stays_out(labelled, admin):
    importing.start(labelled, admin, "late.txt", formats.read(b"not stored yet"), trusted=False)
    restored = restore(archive.write(labelled)[0], admin)
    assert (restored.imports.count(), restored.utterances.count()) == (1, 24)


@pytest.mark.django_db(transaction=True)
def test_an_archive_is_of_one_instant_and_holds_up_no_writer(labelled, admin, monkeypatch):
    def decide_elsewhere():
        decisions.create(labelled, admin, "Meanwhile", ids(labelled, "refund my money"))
        connection.close()

    def decide_midway(execute, sql, *rest):
        if 'FROM "annotation_decision"' in sql:
            with ThreadPoolExecutor() as pool:
                pool.submit(decide_elsewhere).result()
        return execute(sql, *rest)

    with connection.execute_wrapper(decide_midway):
        content, _ = archive.write(labelled)
    assert (labelled.decisions.count(), restore(content, admin).decisions.count()) == (1, 0)


def altered(name, change):
    """The fixture, with one member's bytes changed; None drops it."""
    source, buffer = zipfile.ZipFile(io.BytesIO(VERSION_1)), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as copy:
        for member in source.namelist():
            if (content := change(source.read(member)) if member == name else source.read(member)) is not None:
                copy.writestr(member, content)
    return buffer.getvalue()


def with_row(table, position=0, **fields):
    def change(content):
        lines = content.splitlines()
        lines[position] = json.dumps(json.loads(lines[position]) | fields).encode()
        return b"\n".join(lines)

    return altered(f"{table}.jsonl", change)


def with_manifest(settings=(), **fields):
    def change(content):
        manifest = json.loads(content) | fields
        manifest["project"].update(settings)
        return json.dumps(manifest)

    return altered("manifest.json", change)


BAD = {
    "not a project archive": b"text,intent\nhello,greet",
    "only part of one": VERSION_1[:-100],
    "needs a newer Intentloom": with_manifest(version=2),
    "language is unknown": with_manifest({"language": "../x"}),
    "Guidelines have at most": with_manifest({"guidelines": "x" * 60_000}),
    "answers.jsonl is missing": altered("answers.jsonl", lambda content: None),
    "not the 4 announced": altered("answers.jsonl", lambda content: content.partition(b"\n")[2]),
    "answers.jsonl: ": altered("answers.jsonl", lambda content: b'{"x":' + b"[" * 100_000),
    "which is missing": with_row("answers", right=10**6),
    "one id": with_row("utterances", id=2),
    "Invalid enum value": with_row("answers", verdict="maybe"),
    "not the lower one": with_row("answers", left=20, right=1),
    "two answers on one pair": with_row("answers", 1, author=1),
    "NUL": with_row("utterances", text="a\0b"),
    "utterances.jsonl: ": with_row("utterances", text="\ud800"),
    "more than 20,000 characters": with_row("source_rows", text="x" * 30_000),
    "outside its text": with_row("source_rows", spans=[{"start": 5, "end": 500, "entity": "city"}]),
    "has no source row": with_row("source_rows", utterance=2),
    "has no intent": with_row("decisions", kind="merge"),
    "unknown kind": with_row("decisions", kind="drop table"),
    "impossible date": with_row("answers", created="9999-12-31T23:00:00-12:00"),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_archive_is_refused_and_leaves_nothing(admin, cause):
    with pytest.raises(Refused, match=cause):
        archive.restore(io.BytesIO(BAD[cause]), admin)
    assert (Project.objects.count(), User.objects.count()) == (0, 1)


def test_an_archive_that_unzips_past_the_limit_is_refused(admin, monkeypatch):
    monkeypatch.setattr(layout, "MAX_UNZIPPED_BYTES", 1_000_000)
    with pytest.raises(Refused, match="larger than the limit of 1 MB"):
        archive.restore(io.BytesIO(altered("answers.jsonl", lambda content: b"\n" * 2_000_000)), admin)


def test_a_flipped_byte_is_refused_or_changes_nothing(db):
    expected, pick = archive.reading.read(io.BytesIO(VERSION_1)), random.Random(0)
    for _ in range(500):
        content = bytearray(VERSION_1)
        content[pick.randrange(len(content))] ^= 1 << pick.randrange(8)
        try:
            assert archive.reading.read(io.BytesIO(content)) == expected
        except Refused:
            continue


def test_an_archive_chooses_no_sentence_model_and_no_method_that_cannot_run(admin):
    content = with_manifest({"encoder": "/etc", "method": {"clustering": "tarot"}})
    project, notes = archive.restore(io.BytesIO(content), admin)
    assert (project.encoder, project.method) == ("", {})
    assert "“/etc”" in notes[0]
    assert "tarot" in notes[1]


def test_the_page_restores_for_admins_only(admin, expert, browser_of):
    def send(user, content):
        return browser_of(user).post("/projects/restore/", {"file": SimpleUploadedFile("a.zip", content)})

    assert send(expert, VERSION_1).status_code == 403
    assert "not a project archive" in send(admin, b"hello").text
    assert send(admin, VERSION_1).url == f"/projects/{Project.objects.latest('pk').pk}/overview/"
