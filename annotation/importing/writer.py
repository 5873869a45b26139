"""Writing the rows of one import."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotation import bulk, labels
from annotation.formats import text_key
from annotation.formats.records import Dataset, Record
from annotation.jobs import queue
from annotation.jobs.runner import Run
from annotation.labels import UNLABELLED, Label
from annotation.models import (
    Answer,
    Declaration,
    Import,
    Intent,
    Origin,
    SourceRow,
    State,
    Synonym,
    Utterance,
    Verdict,
)
from annotation.models.utterances import fold


def digest(text: str) -> str:
    return hashlib.blake2b(text_key(text).encode(), digest_size=16).hexdigest()


def _loosely(name: str) -> str:
    """A name as it may come back from a platform that allows no space or symbol."""
    return re.sub(r"[\W_]+", "_", fold(name)).strip("_") or name


class Writer:
    def __init__(self, run: Run, batch: Import, dataset: Dataset) -> None:
        self.run, self.project, self.batch, self.dataset = run, run.project, batch, dataset
        self.ids = dict(self.project.all_utterances.values_list("key", "pk"))
        # A corrected text comes back from the bot in its new wording.
        corrected = self.project.all_utterances.filter(corrected=True).values_list("text", "key")
        reworded = {new: key for text, key in corrected if (new := digest(text)) not in self.ids}
        self.keys = [reworded.get(key := digest(record.text), key) for record in dataset.records]
        self.out_of_scope = {name.strip().casefold() for name in batch.out_of_scope}
        self.names: dict[str, str] = {}  # the first spelling of each intent, by its caseless form
        self.intents: dict[str, int] = {}

    def trusted(self, record: Record) -> tuple[str, str | None]:
        """The state and the caseless intent that a row vouches for. Our own exports say which rows were guesses."""
        if not self.batch.trusted or record.origin == Origin.PREDICTION:
            return State.ACTIVE, None
        name = (record.intent or "").strip().casefold() or None
        if record.aside or name in self.out_of_scope:
            return record.aside or State.OUT_OF_SCOPE, None
        return State.ACTIVE, name

    def write(self) -> None:
        records = self.dataset.records
        known = len(set(self.keys).intersection(self.project.utterances.values_list("key", flat=True)))
        self.match_intents()
        claims = [(state, self.intents.get(name or "")) for state, name in map(self.trusted, records)]
        self.write_utterances(claims)
        columns = ["batch_id", "utterance_id", "number", "text", "label", "spans", "columns", "state", "intent_id"]
        for chunk in bulk.portions(range(len(records))):
            rows = [(self.batch.pk, self.ids[self.keys[i]], *_cells(records[i]), *claims[i]) for i in chunk]
            with self.run.step(progress=0.5 + 0.45 * chunk[-1] / len(records)):
                bulk.insert(SourceRow, columns, rows)
        distinct = len(set(self.keys))
        self.batch.report = {
            "rows": len(records),
            "new": distinct - known,
            "known": known,
            "repeats": len(records) - distinct,
            "labelled": sum(intent is not None for _, intent in claims),
            "out_of_scope": sum(state == State.OUT_OF_SCOPE for state, _ in claims),
            "intents": len(set(self.intents.values())),
            "answers": len(self.dataset.constraints),
            "synonyms": len(self.dataset.values),
        }
        with self.run.step():
            self.publish()

    def match_intents(self) -> None:
        """Find or make an intent for each trusted name: by its name today, an earlier one, or a near spelling."""
        used = {record.intent for record in self.dataset.records}
        vouched = [record.intent or "" for record in self.dataset.records if self.trusted(record)[1]]
        declared = [name for name in self.dataset.intents if name not in used] if self.batch.trusted else []
        for name in map(str.strip, dict.fromkeys(vouched + declared)):
            if name and name.casefold() not in self.out_of_scope:
                self.names.setdefault(name.casefold(), name)
        roots = labels.intent_roots(self.project)
        existing = [
            *self.project.intents.values_list("suggested_name", "pk"),
            *Declaration.objects.filter(batch__project=self.project).order_by("pk").values_list("name", "intent"),
            *self.project.intents.values_list("name", "pk"),
        ]
        exact = {name.casefold(): pk for name, pk in existing if name and roots[pk]}
        loose = {_loosely(name): pk for name, pk in exact.items() if name not in self.names}
        # Only a plain name can be a platform's respelling: "C#" is not "C++" come back.
        respelt = {name: loose.get(_loosely(name)) for name in self.names if re.fullmatch(r"[\w .-]+", name)}
        self.intents = {name: pk for name in self.names if (pk := exact.get(name) or respelt.get(name))}
        missing = [name for name in self.names if name not in self.intents]
        with self.run.step():
            made = Intent.create_many(self.project, len(missing))
        self.intents |= {name: intent.pk for name, intent in zip(missing, made, strict=True)}

    def write_utterances(self, claims: Sequence[tuple[str, int | None]]) -> None:
        roots = labels.intent_roots(self.project)
        texts: dict[str, str] = {}
        given: dict[str, set[Label]] = defaultdict(set)
        for key, record, claim in zip(self.keys, self.dataset.records, claims, strict=True):
            if key not in self.ids:
                texts.setdefault(key, record.text)
                if label := labels.trusted_label(*claim, Origin.IMPORT, roots):
                    given[key].add(label)
        columns = ["project_id", "key", "text", "folded", "corrected", *Label._fields]
        done = 0
        for chunk in bulk.portions(list(texts)):
            rows = [
                (self.project.pk, key, texts[key], fold(texts[key]), False, *(labels.only(given[key]) or UNLABELLED))
                for key in chunk
            ]
            with self.run.step(progress=0.5 * done / len(texts)):
                bulk.insert(Utterance, columns, rows)
            done += len(chunk)
        self.ids |= self.project.all_utterances.filter(pk__gt=self.project.last_utterance).values_list("key", "pk")

    def publish(self) -> None:
        project, batch, dataset = self.project, self.batch, self.dataset
        project.revise()
        project.last_utterance = project.all_utterances.aggregate(last=Max("pk"))["last"] or 0
        project.save(update_fields=["last_utterance"])
        batch.status = Import.Status.DONE
        batch.save(update_fields=["status", "report"])
        Declaration.objects.bulk_create(
            Declaration(batch=batch, intent_id=self.intents[k], name=n, description=dataset.descriptions.get(n, ""))
            for k, n in self.names.items()
        )
        synonyms = [
            Synonym(project=project, batch=batch, entity=value.entity, value=value.value, synonyms=value.synonyms)
            for value in dataset.values
        ]
        _add_new(project.synonyms.all(), synonyms, lambda row: (row.entity, row.value, *row.synonyms))
        anonymous = project.answers.live().filter(author=None)
        _add_new(anonymous, self.answers(), lambda row: (row.left_id, row.right_id, row.verdict))
        labels.replay_intents(project)
        queue.request(project, "prepare", after=self.run.job)  # even if the job is cancelled from here on

    def answers(self) -> list[Answer]:
        answers = []
        for given in self.dataset.constraints:
            left, right = sorted(self.ids[self.keys[i]] for i in (given.left, given.right))
            if left != right:
                answer = Answer(project=self.project, batch=self.batch, left_id=left, right_id=right)
                answer.verdict, answer.comment, answer.flagged = Verdict.of(given.same), given.comment, given.flagged
                answer.created = datetime.fromtimestamp(given.timestamp, UTC) if given.timestamp else timezone.now()
                answers.append(answer)
        return answers


def _add_new(stored: QuerySet[Any], rows: Sequence[Any], key: Callable[[Any], tuple]) -> None:
    """A row that is there already stays, and no longer belongs to one import: undoing either must not take it."""
    present = {key(row): row.pk for row in stored} if rows else {}
    for chunk in bulk.chunks([present[key(row)] for row in rows if key(row) in present]):
        stored.filter(pk__in=chunk).update(batch=None)
    stored.bulk_create(row for row in rows if key(row) not in present)


def _cells(record: Record) -> tuple[object, ...]:
    extras = (msgspec.json.encode(value).decode() if value else None for value in (record.spans, record.columns))
    return record.row, record.text, record.intent, *extras
