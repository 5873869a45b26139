"""The job that lays the utterances out on the map."""

import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import annotation
from annotation import maps
from annotation.fitting import prepare
from annotation.jobs.runner import Run
from annotation.models import File
from clustering import projection

# Laying out this many takes no longer than starting a process for it would.
ROWS_IN_PLACE = 400
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def run(run: Run) -> None:
    file = File.objects.newest(run.project, "space")
    if file is None:
        return
    ids, space = prepare.load(file)
    points = projection.project(space.vectors) if len(ids) <= ROWS_IN_PLACE else _project_aside(space.vectors)
    File.objects.replace(run.project, "map", maps.pack(ids, points), step=run.step)


def _project_aside(vectors: np.ndarray) -> np.ndarray:
    """In a process of low priority, on one core: in a thread it would take turns with the refits that choose pairs."""
    sent = io.BytesIO()
    np.save(sent, vectors.astype(np.float16))
    done = subprocess.run(
        [sys.executable, "-m", "annotation.fitting.map_process"],
        input=sent.getvalue(),
        capture_output=True,
        cwd=Path(annotation.__file__).parents[1],
        env=os.environ | ONE_THREAD,
    )
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RuntimeError(f"The layout ended with code {done.returncode}. {last_words}")
    return np.frombuffer(done.stdout, np.float32).reshape(len(vectors), 2)
