"""The import and export commands, and the API's example script, as real processes."""

import json
import re
import subprocess
import sys

import pytest

from annotation import formats
from tests.app.exchange import RASA
from tests.app.helpers import SHOP
from tests.harness import ROOT, Person, Server


def fail(install, *arguments):
    command = [*install.command, *arguments]
    done = subprocess.run(command, env=install.environment, cwd=install.folder, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Traceback" not in done.stderr
    return done.stderr


def test_the_commands_need_no_server_and_no_account(tmp_path):
    install = Server(tmp_path)
    (tmp_path / "nlu.yml").write_text(RASA)
    (tmp_path / "log.txt").write_text("\n".join(SHOP))
    assert "6 rows, 6 new" in install.run("import", "nlu.yml", "--new", "Trips", "--language", "en", "--words-only")
    assert "24 rows, 24 new" in install.run("import", "log.txt", "--project", "trips")
    rows = [json.loads(line) for line in install.run("export", "1", "--to", "jsonl").splitlines()]
    assert [row["origin"] for row in rows] == ["import"] * 6 + ["prediction"] * 24
    assert install.run("export", "Trips", "--into", "nlu.yml", "--confirmed-only") == RASA
    assert "There are: 1 “Trips”" in fail(install, "export", "Tips")
    assert "would be lost" in fail(install, "export", "Trips", "--into", "nlu.yml", "-o", "nlu.yml")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """An install that got a project from an archive before anybody had an account."""
    install = Server(tmp_path_factory.mktemp("exchange"))
    assert "30 utterances" in install.run("import", str(ROOT / "tests/app/fixtures/project-v1.intentloom.zip"))
    with install:
        install.admin = Person.first_admin(install)
        yield install


def test_the_commands_work_beside_a_running_server(server):
    (server.folder / "more.csv").write_text("text,intent\nis lunch served,meals\n")
    assert "1 new" in server.run("import", "more.csv", "--project", "1", "--user", "admin")
    server.run("export", "1", "--confirmed-only", "-o", "out.xlsx")
    assert formats.read((server.folder / "out.xlsx").read_bytes()).records[-1].intent == "meals"
    assert "more.csv" in server.admin.get("/projects/1/imports/").text


def test_the_example_script_goes_from_import_to_export(server, tmp_path):
    script = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text("utf-8"), re.DOTALL)[1]
    token = re.search(r'value="(ilm_[^"]+)"', server.admin.post("/account/tokens/", name="example").text)[1]
    environment = server.environment | {"INTENTLOOM_URL": server.url, "INTENTLOOM_TOKEN": token, "NO_PROXY": "*"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert done.stdout == "6 rows written, 0 left out\n", done.stderr
    records = formats.read((tmp_path / "nlu.yml").read_bytes()).records
    assert [record.intent for record in records] == ["delivery"] * 3 + ["refund"] * 3
