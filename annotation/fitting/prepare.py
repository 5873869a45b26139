"""The slow step that depends on the texts alone: their vectors, neighbours and first clusters."""

import io

import numpy as np

from annotation.fitting.embeddings import embed
from annotation.jobs import queue
from annotation.jobs.runner import Run
from annotation.models import File
from clustering.space import Space

ENCODING_SHARE = 0.75  # of the time, and so of the progress bar


def run(run: Run) -> None:
    project = run.project
    rows = list(project.utterances.order_by("pk").values_list("pk", "text"))
    if not rows:
        with run.step():
            project.files.filter(kind__in=["space", "map"]).delete()
            project.pairs.all().delete()
        return
    ids, texts = zip(*rows, strict=True)
    embeddings = embed(run, ids, texts, lambda share: run.report(ENCODING_SHARE * share))
    space = Space.build(
        texts,
        project.language,
        embeddings=embeddings,
        words_only=project.words_only,
        progress=lambda done, total: run.report(ENCODING_SHARE + (1 - ENCODING_SHARE) * done / total),
    )
    content = io.BytesIO()
    np.save(content, np.array(ids))
    content.write(space.to_bytes())
    File.objects.replace(project, "space", content.getvalue(), run.step)
    with run.step():
        queue.request(project, "refit")
        # These can wait: the first pairs come before them.
        for kind in ("review", "map"):
            queue.request(project, kind, after=queue.pending_refit(project))


def load(file: File) -> tuple[np.ndarray, Space]:
    """The utterance id of each row, ascending, and the space that `run` stored."""
    content = io.BytesIO(file.read())
    return np.load(content), Space.from_bytes(content.read())
