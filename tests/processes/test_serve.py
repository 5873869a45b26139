"""`intentloom serve` as a real process."""

import subprocess
import sys

import httpx
import psutil
import pytest

from tests.harness import Person, Server, demo_labels, free_port, wait_for


def test_a_new_install_needs_its_one_time_link_and_then_a_login(tmp_path):
    with Server(tmp_path) as server, httpx.Client(base_url=server.url, trust_env=False) as stranger:
        assert stranger.get("/").headers["Location"].startswith("/login/")
        assert stranger.get("/setup/guess/").status_code == 404
        assert "Try the demo" in Person.first_admin(server).http.get("/").text
        assert stranger.get(server.setup_link).status_code == 404
        assert "DEBUG" not in stranger.get("/no-such-page/").text
        assert (tmp_path / "data" / "secret-key").stat().st_mode & 0o077 == 0


def test_the_worker_ends_with_its_parent(tmp_path):
    with Server(tmp_path) as server:
        [child] = wait_for(server.process.children)
        server.process.kill()
        wait_for(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


def test_after_kill_9_every_answer_is_there_and_the_job_finishes(tmp_path):
    truth, seen = demo_labels(), []
    with Server(tmp_path) as server:
        admin = Person.first_admin(server)
        project = admin.demo()

        def answer(count):
            for _ in range(count):
                pair = admin.pair(project)
                admin.answer(project, pair, truth[pair[1]] == truth[pair[2]])
                seen.append(frozenset(pair[1:]))

        answer(15)
        more = "\n".join(f"is item number {n} back in stock in size {n % 9}" for n in range(1500))
        admin.import_file("more.txt", more.encode(), project)
        truth |= dict.fromkeys(more.splitlines(), "stock")
        wait_for(lambda: server.rows("SELECT 1 FROM annotation_job WHERE kind = 'prepare' AND state = 'running'"))
        server.kill()
        assert server.rows("SELECT 1 FROM annotation_job WHERE state = 'running'")

        server.start()
        assert server.rows("SELECT count(*) FROM annotation_answer") == [(15,)]
        wait_for(lambda: not server.rows("SELECT 1 FROM annotation_job WHERE state IN ('queued', 'running')"))
        assert server.rows("SELECT DISTINCT state FROM annotation_job") == [("done",)]
        assert server.rows("SELECT count(intent_id) FROM annotation_utterance") == [(len(truth),)]
        answer(10)
        assert len(set(seen)) == 25


def test_help_and_the_web_process_load_no_numeric_library(tmp_path):
    script = """
import contextlib, sys
from annotation import cli
with contextlib.suppress(SystemExit):
    cli.main(["--help"])
with contextlib.suppress(SystemExit):
    cli.main(["serve", "--help"])
cli.start_django()
import annotation.urls
print("loaded:", sorted({"numpy", "scipy", "sklearn", "spacy", "pyarrow", "pandas", "ctranslate2"} & set(sys.modules)))
"""
    environment = Server(tmp_path).environment
    output = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert output.stdout.endswith("loaded: []\n")


def test_a_second_serve_on_one_data_folder_is_refused(tmp_path):
    with Server(tmp_path) as server, pytest.raises(AssertionError, match="Another `intentloom serve` is using"):
        server.run("serve", "--port", str(free_port()))
