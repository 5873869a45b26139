"""A project's sentence embeddings: computed once, kept in the database."""

from collections.abc import Callable, Sequence

import numpy as np

from annotation import bulk
from annotation.errors import Refused
from annotation.jobs.runner import Run
from annotation.models import Project, Utterance, Vector
from clustering.encoder import Encoder, EncoderUnavailable, default_model

TEXTS_PER_SAVE = 4000  # a few seconds of work: all that a crash can cost


def encoder_name(project: Project) -> str:
    return project.encoder or default_model(project.language)


def load_encoder(project: Project) -> Encoder:
    try:
        return Encoder(encoder_name(project))
    except EncoderUnavailable as error:
        raise Refused(str(error)) from error


def stored(project: Project) -> dict[int, bytes | memoryview]:
    """Half-precision embeddings by utterance id."""
    return dict(
        Vector.objects.filter(utterance__project=project, encoder=encoder_name(project)).values_list("pk", "data")
    )


def matrix(rows: Sequence[bytes | memoryview]) -> np.ndarray:
    return np.frombuffer(b"".join(rows), "<f2").reshape(len(rows), -1).astype("f4")


def embed(
    run: Run, ids: Sequence[int], texts: Sequence[str], progress: Callable[[float], object] = float
) -> np.ndarray | None:
    """One row per utterance, encoding only those that are new. None for a project that uses words only."""
    if run.project.words_only or not len(ids):
        return None
    known, name = stored(run.project), encoder_name(run.project)
    # By length, so that each batch pads its texts as little as possible; longest first, so the bar never slows.
    missing = sorted(((pk, t) for pk, t in zip(ids, texts, strict=True) if pk not in known), key=lambda r: -len(r[1]))
    if missing:
        encoder = load_encoder(run.project)
        for number, chunk in enumerate(bulk.chunks(missing, TEXTS_PER_SAVE)):

            def report(done: int, total: int, before: int = number * TEXTS_PER_SAVE) -> None:
                progress((before + done) / len(missing))

            vectors = encoder.encode([text for _, text in chunk], report).astype("<f2")
            known |= {pk: vector.tobytes() for (pk, _), vector in zip(chunk, vectors, strict=True)}
            for part in bulk.portions(chunk):
                with run.step():
                    # A text may have been corrected or erased while it was being encoded.
                    now = dict(Utterance.objects.filter(pk__in=[pk for pk, _ in part]).values_list("pk", "text"))
                    rows = [(pk, name, known[pk]) for pk, text in part if now.get(pk) == text]
                    bulk.insert(Vector, ["utterance_id", "encoder", "data"], rows, on_conflict="replace")
    return matrix([known[pk] for pk in ids])
