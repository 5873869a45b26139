"""Breaking a deployment again and again while experts answer over HTTP, then checking that nothing was lost."""

import random
import threading
import time
from collections import Counter
from contextlib import suppress

import httpx
import psutil
import psycopg
from celery import Celery
from kombu import Connection

from tests.harness import Person, demo_labels, pair_in, wait_for

IMPORT_ROWS = 40
RUNNING = "SELECT id FROM annotation_job WHERE state = 'running'"
UNFINISHED = "SELECT id FROM annotation_job WHERE state IN ('queued', 'running')"


class Expert(threading.Thread):
    """Answers through whichever web process is up, and sends an answer again until it is acknowledged."""

    def __init__(self, storm, name):
        super().__init__(daemon=True)
        self.storm, self.name, self.acknowledged = storm, name, []
        self.person = storm.admin.invite(storm.project, name)

    def run(self):
        pair = None
        while not self.storm.over.wait(self.storm.pause):
            self.person.http.base_url = random.choice(self.storm.deployment.webs).url
            with suppress(httpx.HTTPError):
                pair = pair or pair_in(self.person.get(f"{self.storm.project}answer/").text)
                if pair:
                    same = self.storm.truth[pair[1]] == self.storm.truth[pair[2]]
                    following = self.person.answer(self.storm.project, pair, same)
                    self.acknowledged.append((self.name, *pair[1:], "same" if same else "different"))
                    pair = following


class Storm:
    def __init__(self, deployment, seed=0, experts=3, pause=0.5):
        self.deployment, self.random, self.pause = deployment, random.Random(seed), pause
        self.truth, self.over, self.faults, self.imports = demo_labels(), threading.Event(), Counter(), []
        self.admin = Person.first_admin(deployment.webs[0])
        self.project = self.admin.demo()
        self.admin.pair(self.project)
        self.experts = [Expert(self, f"expert{n}") for n in range(experts)]
        self.kinds = [self.kill_web, self.kill_worker, self.kill_redis, self.restart_postgres, self.deliver_twice]
        self.kinds += [self.stall_refit, *([self.fill_disk] if deployment.postgres.disk.is_own else [])]

    def blow(self, faults):
        for expert in self.experts:
            expert.start()
        deck = []
        for _ in range(faults):
            deck = deck or self.random.sample(self.kinds, len(self.kinds))
            fault = deck.pop()
            if self.random.random() < 0.4:
                self.start_import()
            time.sleep(self.random.uniform(0, 0.4))
            fault()
            self.faults[fault.__name__] += 1
        before = self.acknowledged()
        wait_for(lambda: len(self.acknowledged()) > len(before) + 5, 300)
        self.over.set()
        for expert in self.experts:
            expert.join()

    def acknowledged(self):
        return [answer for expert in self.experts for answer in expert.acknowledged]

    def start_import(self):
        number, known = len(self.truth), self.random.sample(sorted(demo_labels()), IMPORT_ROWS)
        new = {f"{text} (ticket {number + n})": self.truth[text] for n, text in enumerate(known)}
        self.truth |= new
        with suppress(httpx.HTTPError):
            self.admin.import_file(f"{number}.txt", "\n".join(new).encode(), self.project, separator="", header="no")
            self.imports.append(f"{number}.txt")

    def kill_web(self):
        web = self.random.choice(self.deployment.webs)
        web.kill()
        web.start()

    def kill_worker(self):
        wait_for(lambda: self.deployment.rows(RUNNING), 300, pause=0.01)
        worker = self.random.choice(self.deployment.workers)
        worker.kill()
        worker.start()

    def kill_redis(self):
        self.deployment.redis.kill()
        time.sleep(self.random.uniform(0, 2))
        self.deployment.redis.start()

    def restart_postgres(self):
        self.deployment.postgres.stop()
        self.deployment.postgres.start()

    def fill_disk(self):
        postgres = self.deployment.postgres
        ballast = postgres.disk.fill()
        self.start_import()
        time.sleep(2)
        ballast.unlink()
        wait_for(postgres.revive)

    def deliver_twice(self):
        recent = self.deployment.rows("SELECT id, kind FROM annotation_job ORDER BY id DESC LIMIT 20")
        with Celery(fixups=[]) as app, Connection(self.deployment.redis.url) as broker:
            for pk, kind in recent * 2:
                queue = "quick" if kind == "refit" else "long"
                app.send_task("job", (pk, queue), queue=queue, connection=broker, ignore_result=True)

    def stall_refit(self):
        """Freeze a worker in mid-refit, let another finish a newer one, then thaw it."""
        rows, workers = self.deployment.rows, [w for w in self.deployment.workers if "quick" in w.command]
        stalled = "SELECT id, claim FROM annotation_job WHERE state = 'running' AND kind = 'refit'"
        while True:
            wait_for(lambda: rows(stalled), 300, pause=0.01)
            frozen = self.random.choice(workers).process
            frozen.suspend()
            before = rows(stalled)
            time.sleep(1)
            if before and before == rows(stalled):
                break
            frozen.resume()
        try:
            # Ends the lease now, to save waiting for it, unless the frozen worker holds the row.
            with suppress(psycopg.errors.LockNotAvailable):
                locked = "SELECT id FROM annotation_job WHERE id = %s FOR UPDATE NOWAIT"
                rows(f"UPDATE annotation_job SET lease = now() WHERE id = ({locked}) RETURNING id", before[0][0])
            newer = "SELECT 1 FROM annotation_job WHERE kind = 'refit' AND state = 'done' AND id > %s"
            wait_for(lambda: rows(newer, before[0][0]), 300, pause=0.2)
        finally:
            with suppress(psutil.NoSuchProcess):
                frozen.resume()

    def damage(self):
        """What went wrong, counted; all zero if nothing did."""
        rows = self.deployment.rows
        with suppress(AssertionError):
            wait_for(lambda: not rows(UNFINISHED), 300, pause=0.5)
        stored = Counter(
            rows("""
                SELECT username, l.text, r.text, verdict FROM annotation_answer a JOIN auth_user u ON u.id = author_id
                JOIN annotation_utterance l ON l.id = left_id JOIN annotation_utterance r ON r.id = right_id
            """)
        )
        acknowledged = Counter(self.acknowledged())
        imports = rows("""
            SELECT name, status, (SELECT count(*) FROM annotation_sourcerow WHERE batch_id = i.id)
            FROM annotation_import i WHERE name <> 'demo.csv'
        """)
        done = {name for name, status, count in imports if (status, count) == ("done", IMPORT_ROWS)}
        [(utterances, labelled)] = rows("SELECT count(*), count(intent_id) FROM annotation_utterance")
        return {
            "answers_lost": len(acknowledged.keys() - stored.keys()),
            "answers_doubled": sum(count > 1 for count in stored.values()),
            "pairs_shown_again": sum(count > 1 for count in acknowledged.values()),
            "jobs_stuck": len(rows(UNFINISHED)),
            "jobs_failed": len(rows("SELECT id FROM annotation_job WHERE state = 'failed'")),
            "imports_not_whole": len({*self.imports, *(name for name, _, _ in imports)} - done),
            "stray_utterances": utterances - len(demo_labels()) - IMPORT_ROWS * len(done),
            "utterances_without_intent": utterances - labelled,
        }
