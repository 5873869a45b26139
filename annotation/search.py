"""Finding utterances: by their words, by their meaning, and by what is known about them."""

from __future__ import annotations

import threading
from collections import OrderedDict
from typing import TYPE_CHECKING

from django.db.models import Case, Q, When
from django.utils.translation import gettext as _

from annotation.errors import Refused
from annotation.models import File, Placement, Project, SourceRow
from annotation.models.utterances import UtteranceQuerySet, fold

if TYPE_CHECKING:
    import numpy as np

    from clustering.encoder import Encoder

NEAREST = 200  # every utterance is somewhat near, so a search by meaning has to end somewhere
WARM_PROJECTS = 2  # 150 MB each at 100,000 utterances
MAX_WORDS = 50

_encoders: dict[str, Encoder] = {}
_warm: OrderedDict[int, tuple[object, np.ndarray, np.ndarray]] = OrderedDict()
_loading = threading.Lock()


def narrow(
    project: Project,
    *,
    words: str = "",
    intent: int | None = None,
    origin: str = "",
    state: str = "",
    batch: int | None = None,
    decision: int | None = None,
) -> UtteranceQuerySet:
    """The utterances that hold all of `words`, whatever the case and accents, and meet every filter that is given."""
    if len(words.split()) > MAX_WORDS:
        raise Refused(_("Search for at most %(limit)s words.") % {"limit": MAX_WORDS})
    wanted = {"intent": intent, "origin": origin, "state": state}
    found = project.utterances.containing(words).filter(**{name: value for name, value in wanted.items() if value})
    if batch:
        found = found.filter(pk__in=SourceRow.objects.filter(batch=batch).values("utterance"))
    if decision:
        found = found.filter(pk__in=Placement.objects.filter(decision=decision).values("utterance"))
    # Parts of words match too, for compounds and scripts without spaces, but "pin" must not be lost among "shipping".
    starts = [Q(folded__startswith=word) | Q(folded__contains=f" {word}") for word in fold(words).split()]
    return found.order_by(*([Case(When(Q(*starts), then=0), default=1)] if starts else []), "pk")


def by_meaning(
    project: Project, query: str, among: UtteranceQuerySet | None = None, limit: int = NEAREST
) -> dict[int, float]:
    """The cosine to `query` of the utterances nearest to it, by id, nearest first."""
    import numpy as np

    encoder, ids, embeddings = _load(project)
    if not len(ids):
        return {}
    cosines = embeddings @ encoder.encode([query])[0]
    allowed = (project.utterances if among is None else among).values_list("pk", flat=True)
    order = np.argsort(-cosines)
    # Unless the filters are narrow, the very nearest hold enough, and the database need not list all that pass.
    likely = order[: 2 * limit]
    kept = likely[np.isin(ids[likely], list(allowed.filter(pk__in=ids[likely].tolist())))]
    if len(kept) < limit:
        kept = order[np.isin(ids[order], list(allowed))]
    return dict(zip(ids[kept[:limit]].tolist(), cosines[kept[:limit]].tolist(), strict=True))


def _load(project: Project) -> tuple[Encoder, np.ndarray, np.ndarray]:
    """The encoder, and the project's ids and embeddings. They stay in memory until its texts are read again."""
    import numpy as np

    from annotation.fitting import embeddings

    if project.words_only:
        raise Refused(_("This project compares by words only, so it cannot be searched by meaning."))
    if (space := File.objects.newest(project, "space")) is None:
        with _loading:
            _warm.pop(project.pk, None)  # utterances have been erased
        raise Refused(_("The utterances have not been read yet. Search by words for now."))
    name = embeddings.encoder_name(project)
    version = (name, space.pk, space.created)
    with _loading:
        if name not in _encoders:
            _encoders[name] = embeddings.load_encoder(project)
        if project.pk not in _warm or _warm[project.pk][0] != version:
            _warm.pop(project.pk, None)
            stored = embeddings.stored(project)
            rows = embeddings.matrix(list(stored.values())) if stored else np.empty((0, 0))
            _warm[project.pk] = version, np.array(list(stored)), rows
        _warm.move_to_end(project.pk)
        while len(_warm) > WARM_PROJECTS:
            _warm.popitem(last=False)
        return _encoders[name], *_warm[project.pk][1:]
