from contextlib import closing

import httpx
import psutil
import pytest

from tests.deployment import Deployment
from tests.faults import RUNNING, UNFINISHED, Storm
from tests.harness import Person, Server, demo_labels, wait_for
from tests.services import Disk


def test_one_fault_of_each_kind_loses_nothing(tmp_path):
    workers = ("refit-worker", "refit-worker", "long-worker")
    with Deployment(tmp_path, workers=workers, disk_megabytes=300) as deployment:
        storm = Storm(deployment, seed=0)
        storm.blow(len(storm.kinds))
        assert storm.imports
        assert {name: count for name, count in storm.damage().items() if count} == {}, deployment.logs()


def test_a_full_disk_under_sqlite_refuses_answers_until_there_is_room(tmp_path):
    with closing(Disk(40)) as disk:
        if not disk.is_own:
            pytest.skip("mounting a small disk takes root")
        (tmp_path / "data").symlink_to(disk.folder)
        with Server(tmp_path) as server:
            admin, truth, acknowledged = Person.first_admin(server), demo_labels(), 0
            project = admin.demo()
            pair = admin.pair(project)
            admin.import_file("more.txt", "\n".join(f"{text} (again)" for text in truth).encode(), project)
            ballast = disk.fill()
            # The journal is reused from its start, so a few answers may still fit.
            with pytest.raises(httpx.HTTPStatusError, match="500"):
                while True:
                    admin.answer(project, pair, same=False)
                    acknowledged += 1
                    pair = admin.pair(project)
            assert server.rows("SELECT count(*) FROM annotation_answer") == [(acknowledged,)]
            ballast.unlink()
            admin.answer(project, admin.pair(project), same=False)
            wait_for(lambda: not server.rows(UNFINISHED))
            assert server.rows("SELECT count(*) FROM annotation_answer") == [(acknowledged + 1,)]
            assert server.rows("SELECT DISTINCT state FROM annotation_job") == [("done",)]
            assert server.rows("SELECT count(*), count(intent_id) FROM annotation_utterance") == [(2 * len(truth),) * 2]
            assert server.rows("PRAGMA integrity_check") == [("ok",)]


def test_a_large_job_has_a_process_of_its_own_which_may_be_killed_or_cancelled(tmp_path):
    with Server(tmp_path) as server:
        admin, [worker] = Person.first_admin(server), wait_for(server.process.children)
        texts = [f"{text}{ending}" for text in demo_labels() for ending in ("", " (again)")]
        project = admin.import_file("log.txt", "\n".join(texts).encode(), separator="", header="no", language="en")

        def drawing():
            return wait_for(lambda: server.rows(f"{RUNNING} AND kind = 'map'") and worker.children())[0]

        drawing().kill()
        wait_for(lambda: not server.rows(UNFINISHED))
        assert server.rows("SELECT state, attempts FROM annotation_job WHERE kind = 'map'") == [("done", 2)]
        drawn = server.rows("SELECT max(id) FROM annotation_file WHERE kind = 'map'")
        assert drawn != [(None,)]

        admin.post(f"{project}map/draw/")
        (process := drawing()).suspend()  # or it would stop by itself, at its next write
        [(job,)] = server.rows(f"{RUNNING} AND kind = 'map'")
        admin.post(f"/jobs/{job}/cancel/")
        assert not psutil.wait_procs([process], timeout=60)[1]
        assert server.rows("SELECT max(id) FROM annotation_file WHERE kind = 'map'") == drawn
