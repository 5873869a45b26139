import json
import subprocess
import sys
from pathlib import Path

import pytest

from annotation.cli import main
from annotation.formats import read

EXPORT = "text,intent,origin,confidence\nhi,greet,decision,\nhey,greet,prediction,0.95\nho,greet,prediction,0.4\n"


@pytest.fixture
def convert(tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(content, *arguments):
        (tmp_path / "in.csv").write_text(content, encoding="utf-8")
        return (main(["convert", "in.csv", *arguments]), *capfd.readouterr())

    return run


def test_jsonl_has_one_object_per_source_row_in_order(convert):
    code, out, _ = convert("text,intent\nhé,greet\nhm,\nhé,greet\n", "--to", "jsonl")
    rows = [(row["text"], row["intent"]) for row in map(json.loads, out.splitlines())]
    assert (code, rows) == (0, [("hé", "greet"), ("hm", None), ("hé", "greet")])


def test_a_doubt_stops_with_the_option_that_settles_it(convert):
    content = "where is my order,it is on its way\nI want my money back,we will refund you\n"
    code, out, err = convert(content, "--to", "jsonl")
    assert (code, out, "--separator" in err) == (1, "", True)
    assert "my order,it is" in convert(content, "--to", "jsonl", "--separator", "none")[1]


def test_columns_are_chosen_by_name_or_number(convert):
    arguments = ("--to", "fasttext", "--text-column", "Reply", "--intent-column", "3")
    assert convert("text,reply,team\nhi,hello there,desk\n", *arguments)[1] == "__label__desk hello there\n"


@pytest.mark.parametrize(
    ("arguments", "texts"),
    [
        (["--to", "csv"], ["hi", "hey", "ho"]),
        (["--to", "rasa"], ["hi", "hey"]),
        (["--to", "rasa", "--min-confidence", "0.3"], ["hi", "hey", "ho"]),
        (["--to", "csv", "--confirmed-only"], ["hi"]),
    ],
)
def test_a_platform_gets_only_confident_predictions_by_default(convert, arguments, texts):
    _, out, err = convert(EXPORT, *arguments)
    assert [record.text for record in read(out.encode()).records] == texts
    assert ("Left out" in err) == (len(texts) < 3)


def test_changes_are_summed_up_and_listed(convert, tmp_path):
    _, _, err = convert("text,intent\nhi,say hello\n", "--to", "watson", "--changes", "changes.csv")
    assert "Changed 1" in err
    assert "say hello,say_hello" in (tmp_path / "changes.csv").read_text(encoding="utf-8")


def test_a_split_writes_two_files(convert, tmp_path):
    convert(
        "text,intent\n" + "".join(f"hi {n},a\n" for n in range(10)), "--to", "csv", "-o", "x.csv", "--test-share", ".2"
    )
    assert [len(read((tmp_path / f"x-{part}.csv").read_bytes()).records) for part in ("train", "test")] == [8, 2]


def test_a_bots_file_is_updated_with_masked_examples(convert, tmp_path):
    bot = "nlu:\n- intent: greet\n  examples: |\n    - hello\n"
    (tmp_path / "nlu.yml").write_text(bot)
    _, out, _ = convert("text,intent\nI am a@example.org,greet\n", "--into", "nlu.yml", "--mask")
    assert out == bot + "    - I am [email]\n"


def test_the_file_being_read_is_never_overwritten(convert, tmp_path):
    assert convert(EXPORT, "--to", "watson", "-o", "in.csv")[0] == 1
    assert (tmp_path / "in.csv").read_text() == EXPORT


def test_a_pipe_works_and_loads_no_heavy_library():
    heavy = "{'django', 'numpy', 'pyarrow', 'spacy'} & set(sys.modules)"
    script = f"import sys, annotation.cli as c; c.main(['convert', '-', '--to', 'watson']); print({heavy})"
    result = subprocess.run([sys.executable, "-c", script], input=b"hi,greet", capture_output=True, check=True)
    assert result.stdout.splitlines() == [b"hi,greet", b"set()"]


def test_a_project_archive_is_not_taken_for_a_file_of_rows(capfd):
    archive = Path(__file__).parents[1] / "app" / "fixtures" / "project-v1.intentloom.zip"
    assert main(["convert", str(archive), "--to", "jsonl"]) == 1
    assert "Intentloom archive" in capfd.readouterr().err
