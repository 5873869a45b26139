"""Going back to an answer: who may see it, change it, comment on it or flag it."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from annotation import answering, findings
from annotation.errors import Refused
from annotation.jobs import queue
from annotation.models import Answer, Pair, Project, Verdict
from annotation.models.log import AnswerQuerySet
from annotation.models.utterances import fold

MAX_COMMENT_CHARACTERS = 2000


def withheld(project: Project, user: User) -> AnswerQuerySet:
    """Other people's answers on pairs that still wait for a blind second opinion."""
    waiting = project.pairs.filter(blind=True)
    same_pair = Pair.objects.filter(blind=True, left=OuterRef("left"), right=OuterRef("right"))
    return project.answers.live().filter(Exists(same_pair), left__in=waiting.values("left")).exclude(author=user)


def visible(project: Project, user: User) -> AnswerQuerySet:
    """The standing answers that this person may read, newest first."""
    return project.answers.shown().exclude(pk__in=withheld(project, user).values("pk")).order_by("-pk")


def containing(answers: AnswerQuerySet, words: str) -> AnswerQuerySet:
    """Those in which each word is in one of the two utterances, or in the comment."""
    for word in words.split():
        in_texts = Q(left__folded__contains=fold(word)) | Q(right__folded__contains=fold(word))
        answers = answers.filter(in_texts | Q(comment__icontains=word))
    return answers


def may_change(project: Project, user: User, answer: Answer) -> bool:
    return project.can_edit and (answer.author_id == user.pk or project.can_manage)


def change(project: Project, user: User, answer: Answer, verdict: str) -> Answer:
    """The answer that now stands in its place. `project` comes from `access.open_project`, with the user's role."""
    if not may_change(project, user, answer):
        raise PermissionDenied(_("Only an admin can change someone else's answer."))
    if verdict not in Verdict.values:
        raise Refused(_("Choose Same, Different or Not sure."))
    if verdict == answer.verdict and answer.pk not in project.decisions.overruled_answers():
        return answer
    return answering.change(project, user, answer, verdict)


@transaction.atomic
def comment(project: Project, user: User, answer: Answer, text: str) -> Answer:
    """The author rewrites the comment. Anyone else adds a line under their own name."""
    answer = project.answers.select_for_update().get(pk=answer.pk)
    text = text.strip()
    if answer.author_id != user.pk:
        text = f"{answer.comment}\n{user.get_username()}: {text}".strip() if text else answer.comment
    if len(text) > MAX_COMMENT_CHARACTERS:
        raise Refused(_("A comment has at most %(limit)s characters.") % {"limit": MAX_COMMENT_CHARACTERS})
    answer.comment = text
    answer.save(update_fields=["comment"])
    return answer


@transaction.atomic
def flag(project: Project, answer: Answer, flagged: bool) -> Answer:
    """A flagged answer still counts, and waits in Review."""
    # The menu's count of findings follows the revision, and a refit that a new revision cuts short needs a successor.
    project.revise()
    queue.request(project, "refit")
    answer.flagged = flagged
    answer.save(update_fields=["flagged"])
    if flagged:
        findings.raise_flags(project)
    else:
        answer.findings.filter(kind=findings.FLAGGED, settled=False).delete()
    return answer
