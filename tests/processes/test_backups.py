"""Backups, the move to PostgreSQL, and databases of earlier versions."""

import gzip
import json
from pathlib import Path

import pytest

from tests.harness import Person, Server
from tests.services import Postgres

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def old(tmp_path):
    """An install whose database version 0.1.0 wrote; fixtures/README.md says what it holds."""
    server = Server(tmp_path / "old")
    (server.folder / "data").mkdir()
    content = gzip.decompress((FIXTURES / "version-1.sqlite3.gz").read_bytes())
    (server.folder / "data" / "intentloom.sqlite3").write_bytes(content)
    return server


def test_a_database_of_version_1_migrates_whole(old):
    expected = json.loads((FIXTURES / "version-1.json").read_text())
    with old:
        for table, count in expected["rows"].items():
            assert old.rows(f"SELECT count(*) FROM {table}") == [(count,)]
        admin = Person.logged_in(old.url, "admin")
        rows = [json.loads(line) for line in admin.export("/projects/1/", format="jsonl").splitlines()]
        assert {row["text"]: row["intent"] for row in rows if row["origin"] in ("decision", "import")} == expected[
            "fixed"
        ]
        assert Person.logged_in(old.url, "expert").pair("/projects/1/")


def test_a_backup_moves_to_postgresql_and_back_unchanged(old, tmp_path):
    old.run("backup", tmp_path / "first.zip")
    with Postgres() as postgres:
        moved = Server(tmp_path / "moved", DATABASE_URL=postgres.new_database())
        moved.run("restore", tmp_path / "first.zip")
        with pytest.raises(AssertionError, match="not empty"):
            moved.run("restore", tmp_path / "first.zip")
        moved.run("backup", tmp_path / "second.zip")
        with moved:
            expert = Person.logged_in(moved.url, "expert")
            pair = expert.pair("/projects/1/")
            assert expert.answer("/projects/1/", pair, same=True) != pair
    back = Server(tmp_path / "back")
    back.run("restore", tmp_path / "second.zip")
    old.run("manage", "migrate")
    for table in json.loads((FIXTURES / "version-1.json").read_text())["rows"]:
        query = f"SELECT * FROM {table} ORDER BY 1"
        assert as_values(back.rows(query)) == as_values(old.rows(query)) != []


def as_values(rows):
    """PostgreSQL respells JSON, and reorders its keys."""
    return [[json.loads(c) if isinstance(c, str) and c[:1] in ("{", "[") else c for c in row] for row in rows]


def test_a_file_that_is_no_backup_is_refused(tmp_path):
    (tmp_path / "notes.zip").write_text("not a zip")
    with pytest.raises(AssertionError, match="was not written by `intentloom backup`"):
        Server(tmp_path).run("restore", "notes.zip")


def test_the_sqlite_file_is_copied_before_a_migration(old):
    old.run("manage", "migrate", "sessions", "zero")
    with old:
        pass
    data = old.folder / "data"
    assert old.rows("SELECT name FROM sqlite_master WHERE name = 'django_session'")
    for path in data.glob("intentloom.sqlite3*"):
        path.unlink()
    (data / "before-upgrade.sqlite3").rename(data / "intentloom.sqlite3")
    assert not old.rows("SELECT name FROM sqlite_master WHERE name = 'django_session'")
    assert old.rows("SELECT count(*) FROM annotation_project") == [(1,)]
