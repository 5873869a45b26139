"""The "review" job: audit the labels that people gave, and sort the other utterances against them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count

import reclassify
from annotation import bulk, findings, synonyms
from annotation.errors import Refused
from annotation.explaining import EXAMPLES, MOST_MEMBERS
from annotation.fitting import embeddings
from annotation.fitting.opinion import Opinion
from annotation.formats.labels import CONFIDENT
from annotation.jobs.runner import Run
from annotation.models import FIXED, Finding, Origin, Project, State
from annotation.models.derived import ENOUGH_EXAMPLES

# A proposal is one that was rejected before when at least this share of its members were in a rejected one.
REJECTED_SHARE = 0.5
# Among findings that are as sure, a proposal of this size ranks half as high as a very large one.
MODEST_PROPOSAL = 3
# Left-over rows and small intents are tidying up: they come after what is likely to be wrong.
TIDYING_SCORE = 0.3


class Row(NamedTuple):
    pk: int
    text: str
    state: str
    intent: int | None
    origin: str


def run(run: Run) -> dict[str, Any]:
    project = run.project
    with run.step():
        findings.raise_flags(project)
    found: list[Finding] = []
    result: dict[str, Any] = {"labelled": 0}
    opinion = Opinion()
    if project.utterances.exclude(intent=None).exclude(origin=Origin.PREDICTION).exists():
        check = Check(run)
        found += check.audit()
        run.report(0.5)
        found += check.triage()
        result, opinion = check.result, check.opinion
    findings.replace(project, findings.CHECKED, _still_there(project, found), run.step)
    opinion.store(run)
    return result


def _still_there(project: Project, found: list[Finding]) -> list[Finding]:
    """Less those about an utterance that was erased while the job ran."""
    ids = [finding.utterance_id for finding in found if finding.utterance_id]
    there = {
        pk for part in bulk.chunks(ids) for pk in project.utterances.filter(pk__in=part).values_list("pk", flat=True)
    }
    return [finding for finding in found if finding.utterance_id is None or finding.utterance_id in there]


def _add_nearest(proposals: list[Finding], rows: list[Row], labelled: int, vectors: np.ndarray) -> None:
    """Name the examples of each proposal's closest intent that are most like it. The labelled rows come first."""
    position = {row.pk: at for at, row in enumerate(rows)}
    intents = np.array([row.intent for row in rows[:labelled]])
    for proposal in proposals:
        members = [position[pk] for pk in proposal.details["members"]]
        examples = np.setdiff1d(np.flatnonzero(intents == proposal.suggestion_id), members)
        nearest = examples[np.argsort(-vectors[examples] @ vectors[members].mean(axis=0))[:EXAMPLES]]
        proposal.details["rival"] = [rows[at].pk for at in nearest]


class Check:
    """One look at a project. The library knows intents by their id, as a string."""

    def __init__(self, run: Run) -> None:
        self.run, self.project = run, run.project
        in_scope = self.project.utterances.exclude(state=State.JUNK).order_by("pk")
        self.rows = [Row(*row) for row in in_scope.values_list(*Row._fields)]
        self.labelled = [row for row in self.rows if row.intent and row.origin != Origin.PREDICTION]
        self.names = dict(self.project.intents.exclude(name="").values_list("pk", "name"))
        self.taken = {name.casefold() for name in self.names.values()}
        self.settled = findings.settled_keys(self.project)
        self.homeless: set[int] = set()  # labelled utterances that the audit would take out of their intents
        self.result: dict[str, Any] = {"labelled": len(self.labelled)}
        self.opinion = Opinion()
        try:
            self.method = reclassify.Method(**self.project.audit_method)
        except (TypeError, ValueError) as error:
            raise Refused(f"The settings of the audit cannot be used: {error}") from error
        self.synonyms = synonyms.mapping(self.project)
        encodes = self.method.needs_encoder and not self.project.words_only
        self.encoder = embeddings.load_encoder(self.project) if encodes and self.synonyms else None

    def options(self, rows: Sequence[Row]) -> dict[str, Any]:
        ids, texts = [row.pk for row in rows], [row.text for row in rows]
        return {
            "language": self.project.language,
            "embeddings": embeddings.embed(self.run, ids, texts) if self.method.needs_encoder else None,
            "synonyms": self.synonyms,
            "encoder": self.encoder,
            "words_only": self.project.words_only,
            "method": self.method,
        }

    def finding(self, kind: str, key: str, score: float, details: dict[str, Any], **ids: int | None) -> Finding:
        return Finding(project=self.project, kind=kind, key=key, score=round(score, 4), details=details, **ids)

    def free_name(self, wanted: str) -> str:
        name, number = wanted, 1
        while name.casefold() in self.taken:
            name = f"{wanted} {(number := number + 1)}"
        self.taken.add(name.casefold())
        return name

    def audit(self) -> list[Finding]:
        rows = self.labelled
        report = reclassify.examine([r.text for r in rows], [str(r.intent) for r in rows], **self.options(rows))
        return [*map(self.doubt, report.findings), *self.about_intents(report.intent_findings)]

    def ids(self, positions: Sequence[int]) -> list[int]:
        return [self.labelled[position].pk for position in positions]

    def doubt(self, found: reclassify.Finding) -> Finding:
        row = self.labelled[found.index]
        key = findings.key(findings.DOUBT_KEY, utterance=row.pk)
        if found.kind == findings.OUT_OF_SCOPE and row.origin == Origin.IMPORT and key not in self.settled:
            self.homeless.add(row.pk)
        details: dict[str, Any] = {"own": self.ids(found.like_own), "rival": self.ids(found.like_rival)}
        if row.origin == Origin.DECISION:
            details["decided"] = True
        ids = {"utterance_id": row.pk, "intent_id": row.intent, "suggestion_id": int(found.rival)}
        return self.finding(found.kind, key, found.score, details, **ids)

    def about_intents(self, reported: list[reclassify.IntentFinding]) -> Iterator[Finding]:
        # An intent with few answered members is not small if it has confident predictions: they are exported too.
        sure = self.project.utterances.filter(confidence__gte=CONFIDENT)
        sizes = dict(sure.values_list("intent").annotate(Count("pk")))
        for found in reported:
            intents, parts = [*map(int, found.intents)], [*map(self.ids, found.parts)]
            key, own = findings.key(found.kind, intents=sorted(intents)), intents[-1]
            details: dict[str, Any]
            if found.kind == findings.OVERLAP:
                details = {"own": parts[1][:EXAMPLES], "rival": parts[0][:EXAMPLES]}
                yield self.finding(found.kind, key, found.score, details, intent_id=own, suggestion_id=intents[0])
            elif found.kind == findings.TWO_TOPICS:
                details = {"own": parts[0][:EXAMPLES], "members": parts[1], "keywords": [*found.keywords[1]]}
                details["name"] = self.free_name(found.names[1])
                yield self.finding(found.kind, key, found.score, details, intent_id=own, utterance_id=parts[1][0])
            elif own in self.names and sizes.get(own, 0) < ENOUGH_EXAMPLES:
                yield self.finding(found.kind, key, TIDYING_SCORE * found.score, {"own": parts[0]}, intent_id=own)

    def triage(self) -> list[Finding]:
        """Sort the rest into the intents that an import or a decision vouches for. Others are still taking shape."""
        known = {row.intent for row in self.labelled if row.origin in FIXED}
        taught = [row for row in self.labelled if row.intent in known]
        refused = [row for row in self.rows if row.state == State.OUT_OF_SCOPE]
        log = [row for row in self.rows if row.state == State.ACTIVE and self.is_open(row, known)]
        removed = [position for position, row in enumerate(taught) if row.pk in self.homeless]
        if len({row.intent for row in taught if row.pk not in self.homeless}) < 2 or not (log or removed):
            return []
        options = self.options([*taught, *log, *refused])
        sorted_ = reclassify.triage(
            [row.text for row in taught],
            [str(row.intent) for row in taught],
            [row.text for row in log],
            out_of_scope=[row.text for row in refused],
            removed=removed,
            **options,
        )
        ids = [row.pk for row in log] + [taught[position].pk for position in removed]
        proposed = {index for proposal in sorted_.proposals for index in proposal.indices if index < len(log)}
        unfit = [index for index in range(len(log)) if sorted_.intents[index] is None]
        self.result |= {"new": len(log), "fit": len(log) - len(unfit), "proposed": len(proposed)}
        self.result["unfit"] = len(unfit) - len(proposed)
        self.result["elbow"] = asdict(sorted_.elbow) if sorted_.elbow else None
        found = [self.proposal(proposal, sorted_, ids) for proposal in sorted_.proposals]
        if options["embeddings"] is not None:
            _add_nearest(found, [*taught, *log], len(taught), options["embeddings"])
        self.opinion = Opinion(
            ids=np.array(ids[: len(log)], int),
            intents=np.array([int(intent or 0) for intent in sorted_.intents[: len(log)]], int),
            confidences=np.array(sorted_.confidences[: len(log)]),
            known=np.array(sorted(filter(None, known))),
            of_a_bot=np.array(any(row.origin == Origin.IMPORT for row in taught)),
            doubtful=np.array([ids[index] for index in sorted_.doubtful], int),
            proposed=np.array([pk for f in found if f.key not in self.settled for pk in f.details["members"]], int),
        )
        strays = sorted(set(unfit) - proposed, key=lambda index: (-sorted_.confidences[index], index))
        return found + self.strays([ids[index] for index in strays])

    def is_open(self, row: Row, known: set[int | None]) -> bool:
        """Whether an active utterance is still to be sorted. One in an intent that is only named has its place."""
        if row.intent in known:
            return row.origin == Origin.PREDICTION
        return row.intent not in self.names

    def proposal(self, found: reclassify.Proposal, sorted_: reclassify.Triage, ids: list[int]) -> Finding:
        members = [ids[index] for index in found.indices[:MOST_MEMBERS]]
        keys = {pk: findings.key(findings.PROPOSAL, utterance=pk) for pk in members}
        rejected = [pk for pk in members if keys[pk] in self.settled]
        # It takes the key of a member that was rejected, and so stays settled until that decision is undone.
        again = len(rejected) >= REJECTED_SHARE * len(members)
        first = next(pk for pk in members if (pk in rejected) == again)
        size = len(found.indices)
        score = np.mean([sorted_.confidences[index] for index in found.indices]) * size / (size + MODEST_PROPOSAL)
        closest = Counter(sorted_.closest[index] for index in found.indices).most_common(1)[0][0]
        details = {"members": members, "size": size, "keywords": [*found.keywords], "name": self.free_name(found.name)}
        return self.finding(
            findings.PROPOSAL, keys[first], float(score), details, utterance_id=first, suggestion_id=int(closest)
        )

    def strays(self, ids: list[int]) -> list[Finding]:
        members = [pk for pk in ids if findings.key(findings.STRAYS, utterance=pk) not in self.settled][:MOST_MEMBERS]
        if not members:
            return []
        key = findings.key(findings.STRAYS, utterance=members[0])
        return [self.finding(findings.STRAYS, key, TIDYING_SCORE, {"members": members}, utterance_id=members[0])]
