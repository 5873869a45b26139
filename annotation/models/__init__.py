"""The tables. `log` and `imports` hold what people put in; most of the rest is derived from them."""

from annotation.models.derived import Finding, Pair, Progress, Vector
from annotation.models.files import Chunk, File
from annotation.models.imports import Declaration, Import, SourceRow, Synonym
from annotation.models.jobs import Job, Worker
from annotation.models.log import Answer, Decision, Placement, Verdict
from annotation.models.projects import Invitation, Member, Project, Role, Token
from annotation.models.utterances import FIXED, Intent, Origin, State, Utterance

__all__ = [
    "FIXED",
    "Answer",
    "Chunk",
    "Decision",
    "Declaration",
    "File",
    "Finding",
    "Import",
    "Intent",
    "Invitation",
    "Job",
    "Member",
    "Origin",
    "Pair",
    "Placement",
    "Progress",
    "Project",
    "Role",
    "SourceRow",
    "State",
    "Synonym",
    "Token",
    "Utterance",
    "Vector",
    "Verdict",
    "Worker",
]
