"""The French catalogue is whole and compiled, and a French browser is served from it."""

import ast
import gettext
import os
import re
import shutil
import subprocess
import sys

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import translation

from annotation import formats, importing
from annotation.formats import Dataset, FormatError, Record, limits
from annotation.jobs.runner import run_pending
from annotation.models import Project
from annotation.relaying import PLACEHOLDER, translated
from annotation.relaying.sentences import SENTENCES
from tests.app.pages import get, post
from tests.harness import ROOT, program

CATALOGUE = ROOT / "annotation" / "locale" / "fr" / "LC_MESSAGES" / "django.po"
UPDATE = "Run annotation/locale/update, translate what it adds, and run it again."
MARKS = re.compile(r"%\(\w+\)[sd]|%%|\{\w+\}|<[^>]+>")


def entries(compiled):
    """French by English; a plural's key is (English, form)."""
    with compiled.open("rb") as file:
        return {key: text for key, text in gettext.GNUTranslations(file)._catalog.items() if key}


def compiled(catalogue, folder):
    """Fuzzy and empty translations are left out."""
    subprocess.run([program("msgfmt"), "--check-format", "-o", folder / "django.mo", catalogue], check=True)
    return entries(folder / "django.mo")


def test_every_marked_string_is_translated(tmp_path):
    program("xgettext")
    shutil.copytree(ROOT / "annotation", tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "templates", tmp_path / "templates")
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    command = [sys.executable, "-m", "django", "makemessages", "--locale", "fr"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    merged = tmp_path / CATALOGUE.relative_to(ROOT / "annotation")
    for wanting in (["--untranslated"], ["--only-fuzzy", "--no-obsolete"]):
        listed = subprocess.run([program("msgattrib"), *wanting, merged], capture_output=True, check=True).stdout
        assert not listed, f"{UPDATE}\n{listed.decode()}"


def test_the_compiled_catalogue_is_up_to_date(tmp_path):
    assert entries(CATALOGUE.with_suffix(".mo")) == compiled(CATALOGUE, tmp_path), UPDATE


def test_translations_keep_placeholders_and_markup():
    for key, french in entries(CATALOGUE.with_suffix(".mo")).items():
        english, form = key if isinstance(key, tuple) else (key, 0)
        wanted, found = set(MARKS.findall(english)), set(MARKS.findall(french))
        # The English plural is not among the keys, and may add its count; msgfmt checks that one.
        assert wanted <= found if form else wanted == found, english


def test_french_punctuation_never_starts_a_line():
    assert not [text for text in entries(CATALOGUE.with_suffix(".mo")).values() if re.search("« | [:;?!»]", text)]


@pytest.mark.parametrize(
    ("accepted", "code", "question"),
    [
        ("fr-CA,fr;q=0.9,en;q=0.8", "fr", "Ces deux messages auraient-ils la même réponse\xa0?"),
        ("de,en;q=0.8,fr;q=0.5", "en", "Would these two get the same answer?"),
    ],
)
def test_pages_follow_the_browser(project, admin, browser_of, accepted, code, question):
    web = browser_of(admin)
    web.defaults["HTTP_ACCEPT_LANGUAGE"] = accepted
    page = get(web, "answer", project).text
    assert f'<html lang="{code}"' in page
    assert question in page


def written_strings():
    """Every string in the source, with {} for each value of an f-string."""
    for package in ("annotation", "clustering", "reclassify"):
        for path in (ROOT / package).rglob("*.py"):
            if "relaying" in path.parts:
                continue
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.JoinedStr):
                    yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
                elif isinstance(node, ast.Constant):
                    yield node.value


def test_relayed_sentences_are_still_worded_so_at_their_source():
    pieced_together = {"{}: row {} and {} more.", "{}: row {}."}  # the test of rows without text has these
    assert {PLACEHOLDER.sub("{}", one) for one in SENTENCES} - set(written_strings()) == pieced_together


@pytest.fixture(autouse=True)
def english_afterwards():
    """A request leaves its language active in the thread."""
    yield
    translation.deactivate()


@pytest.mark.parametrize(("rows", "said"), [(1, "ligne 3."), (7, "ligne 3, 4, 5, 6, 7 et 2 de plus.")])
def test_the_note_on_rows_without_text(rows, said):
    notes = formats.read(b"text,intent\nhello there,greet\n" + b",greet\n" * rows, "file.csv").notes
    translation.activate("fr")
    assert f"Lignes sans texte ignorées\xa0: {said}" in map(translated, notes)


def test_a_relayed_number_is_written_the_french_way():
    with pytest.raises(FormatError) as refused:
        limits.check(500_001, 500_000, "rows")
    assert translated(str(refused.value)) == str(refused.value)
    translation.activate("fr")
    assert translated(str(refused.value)) == "Le fichier dépasse la limite de 500\xa0000 lignes."


def test_a_relayed_sentence_quotes_the_file_as_it_is():
    translation.activate("fr")
    assert (
        translated("The sheet “rows 1,000 %(name)s” is empty.") == "La feuille «\xa0rows 1,000 %(name)s\xa0» est vide."
    )
    assert translated("KeyError: 100%") == "KeyError: 100%"


def test_the_reason_for_a_change_is_relayed():
    (change,) = formats.write(Dataset([Record("hello there", "say hello!")], language="en"), "watson").changes
    translation.activate("fr")
    assert translated(change.reason) == "Watson n’accepte pas le nom de cette intention"


def test_the_preview_is_french(empty, admin, browser_of):
    web = browser_of(admin)
    web.defaults["HTTP_ACCEPT_LANGUAGE"] = "fr"
    assert "Le fichier est vide." in post(web, "imports", empty, file=SimpleUploadedFile("a.csv", b"")).text
    gap = SimpleUploadedFile("a.csv", b"text,intent\nhello there,greet\n,greet\n")
    assert "Lignes sans texte ignorées" in post(web, "imports", empty, file=gap).text


def test_a_job_stores_english_and_the_page_shows_french(empty, admin, browser_of, tmp_path):
    Project.objects.update(words_only=False, encoder=str(tmp_path / "absent"))
    importing.start(empty, admin, "a.txt", Dataset([Record("hello there"), Record("good morning")]), trusted=False)
    run_pending()
    assert empty.jobs.get(kind="prepare").error.startswith("There is no sentence model at")
    web = browser_of(admin)
    web.defaults["HTTP_ACCEPT_LANGUAGE"] = "fr"
    assert "Il n’y a pas de modèle de phrases dans" in get(web, "status", empty).text
