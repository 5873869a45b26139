"""A project at one moment, as the engine sees it: rows instead of ids."""

from dataclasses import dataclass

import numpy as np
from django.db import connection

from annotation import labels
from annotation.fitting.opinion import Opinion
from annotation.models import FIXED, Placement, Project, Verdict
from clustering.evidence import Answer, Evidence

SAME: dict[str, bool] = {Verdict.SAME: True, Verdict.DIFFERENT: False}
DECIDED = "decision"  # the expert behind "this one does not belong here"


@dataclass
class Snapshot:
    """Arrays have one entry per row of the space. Ids that are absent are 0."""

    revision: int
    ids: np.ndarray
    active: np.ndarray
    intents: np.ndarray
    origins: np.ndarray
    fixed: np.ndarray
    confidence: np.ndarray
    groups: np.ndarray
    answers: list[Answer]
    answer_ids: list[int]
    last_answer: int
    exclusions: list[tuple[int, int]]  # a row, and an intent that a person said it is not in
    examples: list[tuple[int, np.ndarray]]  # an intent and the rows it was named after; once more for each merger
    doubted: set[int]

    def evidence(self, anchors: dict[int, int]) -> Evidence:
        """`anchors` are rows that stand for named intents, by row."""
        rows = np.flatnonzero(self.fixed)
        trusted = dict(zip(rows.tolist(), self.intents[rows].tolist(), strict=True)) | anchors
        member = {intent: row for row, intent in trusted.items()}
        refusals = [
            Answer(row, member[intent], False, DECIDED)
            for row, intent in self.exclusions
            if intent in member and row not in trusted
        ]
        return Evidence(
            answers=self.answers + refusals,
            intents={row: str(intent) for row, intent in trusted.items()},
            aside=set(np.flatnonzero(~self.active).tolist()),
            doubted=self.doubted,
        )


def take(project: Project, ids: np.ndarray, row_of: dict[int, int]) -> Snapshot:
    project.refresh_from_db()
    roots = labels.intent_roots(project)
    fields = ["pk", "intent", "origin", "confidence", "group"]
    sql, parameters = project.utterances.active().values_list(*fields).query.sql_with_params()
    with connection.cursor() as cursor:  # the ORM's own loop over the rows would double the time
        cursor.execute(sql, parameters)
        stored = [row for row in cursor.fetchall() if row[0] in row_of]
    rows = np.array([row_of[row[0]] for row in stored], dtype=int)

    def column(values: list, kind: str) -> np.ndarray:
        full = np.zeros(len(ids), kind)
        full[rows] = values
        return full

    intents = column([roots.get(row[1]) or 0 for row in stored], "i8")
    origins = column([row[2] for row in stored], "U10")
    overruled = project.decisions.overruled_answers()
    given = list(project.answers.live().order_by("pk").values_list("pk", "left", "right", "verdict", "author"))
    usable = [answer for answer in given if answer[1] in row_of and answer[2] in row_of]
    excluded = Placement.objects.filter(excluded=True, decision__project=project, decision__withdrawn=None)
    named = project.all_intents.exclude(examples=[]).order_by("pk").values_list("pk", "examples")
    doubted = [*project.findings.open().values_list("utterance", flat=True), *Opinion.load(project).worth_asking()]
    return Snapshot(
        revision=project.revision,
        ids=ids,
        active=column([True] * len(stored), "?"),
        intents=intents,
        origins=origins,
        fixed=np.isin(origins, FIXED) & (intents > 0),
        confidence=column([row[3] or 0 for row in stored], "f4"),
        groups=column([row[4] or 0 for row in stored], "i8"),
        answers=[
            Answer(row_of[left], row_of[right], None if pk in overruled else SAME.get(verdict), str(author or ""))
            for pk, left, right, verdict, author in usable
        ],
        answer_ids=[answer[0] for answer in usable],
        last_answer=given[-1][0] if given else 0,
        exclusions=[
            (row_of[pk], root)
            for pk, intent in excluded.values_list("utterance", "intent")
            if pk in row_of and (root := roots.get(intent))
        ],
        examples=[
            (root, np.array([row_of[e] for e in examples if e in row_of], dtype=int))
            for pk, examples in named
            if (root := roots.get(pk))
        ],
        doubted={row_of[pk] for pk in doubted if pk in row_of},
    )
