"""`intentloom audit`."""

import json
import subprocess
import sys

import pytest

from annotation.cli import main
from tests.app.reviewed import LOG, MISLABELLED, TRAINING, table, texts


@pytest.fixture
def audit(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text(LOG)

    def run(*options, content=TRAINING, status=0):
        (tmp_path / "bot.csv").write_text(content)
        assert main(["audit", "bot.csv", "--words-only", *options]) == status
        out, errors = capsys.readouterr()
        return errors if status else json.loads(out) if "--json" in options else out

    return run


@pytest.mark.parametrize("scorer", ["ridge", "barycenter", "manhattan"])
def test_a_wrong_label_is_found_with_its_row_and_examples(audit, scorer):
    results = audit("--json", "--scorer", scorer, "--word-forms", "stems")
    first = results["findings"][0]
    assert results["language"] == "en"
    assert (first["row"], first["text"], first["intent"], first["suggestion"]) == (66, MISLABELLED, "hours", "refund")
    assert first["like_rival"][0]["text"] in texts("refund")


def test_a_log_is_sorted_and_a_new_intent_proposed(audit):
    results = audit("--json", "--log", "log.csv")
    assert [row["intent"] for row in results["log"]] == [None] * 16 + ["delivery", "password"]
    assert {row["text"] for proposal in results["proposals"] for row in proposal["members"]} == {*texts("voucher")}


def test_the_table_shows_texts_as_text(audit):
    shown = audit(
        "--log", "log.csv", "--grouping", "kmeans", content=TRAINING.replace(MISLABELLED, f"{MISLABELLED} [/]\x1b")
    )
    assert f"{MISLABELLED} [/]" in shown and "\x1b" not in shown
    assert "← the elbow" in shown


def test_an_out_of_scope_label_is_no_intent(audit):
    assert audit("--json", content=TRAINING + "\nnice weather,None\nsing a song,none")["intents"] == 4


@pytest.mark.parametrize(
    ("options", "content", "message"),
    [
        ([], LOG, "No row has an intent"),
        (["--budget", "5"], TRAINING, "budget must be"),
        (["--log", "missing.csv"], TRAINING, "missing.csv"),
        (["--synonyms", "log.csv"], TRAINING, "holds no synonyms"),
        (["--log", "log.csv"], table((text, "hours") for text in texts("hours")), "at least two intents"),
    ],
)
def test_what_cannot_be_audited_says_why(audit, options, content, message):
    assert message in audit(*options, content=content, status=1)


def test_help_loads_neither_django_nor_numpy():
    shown = subprocess.run([sys.executable, "-X", "importtime", "-m", "annotation", "audit", "-h"], capture_output=True)
    assert b"--log FILE" in shown.stdout
    assert b"django" not in shown.stderr and b"numpy" not in shown.stderr
