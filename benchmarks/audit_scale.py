"""Time and peak memory of each job on generated utterances, 100,000 in 1,000 intents by default.

    uv run python benchmarks/audit_scale.py [--rows N] [--intents K] [--jobs audit triage] [--embeddings FILE.npy]

The texts are encoded first, unless the embeddings file exists. Each job then runs in a process of its own.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import reclassify
from benchmarks.synthetic import utterances

SPOILT = 0.04


def encode(texts: list[str], intents: list[str], path: Path) -> str:
    from clustering.encoder import Encoder

    np.save(path, Encoder().encode(texts))
    return ""


def audit(texts: list[str], intents: list[str], path: Path) -> str:
    rng = np.random.default_rng(0)
    given = np.where(rng.random(len(texts)) < SPOILT, rng.permutation(intents), intents)
    spoilt = np.flatnonzero(given != intents)
    report = reclassify.examine(texts, given.tolist(), embeddings=np.load(path))
    found = [finding.index for finding in report.findings if finding.kind == "mislabelled"]
    return f"{len(found)} wrong labels found, {len(np.intersect1d(found, spoilt))} of the {len(spoilt)} planted"


def triage(texts: list[str], intents: list[str], path: Path) -> str:
    half, hidden = len(texts) // 2, set(sorted(set(intents))[::10])
    known = [None if intent in hidden else intent for intent in intents[:half]]
    result = reclassify.triage(texts[:half], known, texts[half:], embeddings=np.load(path))
    right = np.mean([a == (None if b in hidden else b) for a, b in zip(result.intents, intents[half:], strict=True)])
    return f"{right:.1%} right, {len(result.proposals)} proposals for {len(hidden)} hidden intents"


def validate(texts: list[str], intents: list[str], path: Path) -> str:
    return f"{reclassify.validate(texts, intents, embeddings=np.load(path)).examples} utterances tested"


def train(texts: list[str], intents: list[str], path: Path) -> str:
    return f"{len(reclassify.Classifier.train(texts, intents, embeddings=np.load(path)).to_bytes()) / 1e6:.0f} MB file"


def project(texts: list[str], intents: list[str], path: Path) -> str:
    from clustering import projection

    projection.project(np.load(path))
    return ""


JOBS = {job.__name__: job for job in (encode, audit, triage, validate, train, project)}


def measure(job: str, rows: int, intents: int, path: Path) -> str:
    texts, names = utterances(rows, intents)
    began, cpu = time.perf_counter(), time.process_time()
    remark = JOBS[job](texts, names, path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return (
        f"{job:9}{time.perf_counter() - began:6.0f} s {time.process_time() - cpu:6.0f} CPU s {peak:5.2f} GB  {remark}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--intents", type=int, default=1000)
    parser.add_argument("--jobs", nargs="*", choices=list(JOBS)[1:], default=list(JOBS)[1:])
    parser.add_argument("--embeddings", type=Path, help="where to keep the embeddings between runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = args.embeddings or Path(folder, "embeddings.npy")
        for job in args.jobs if path.exists() else ["encode", *args.jobs]:
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                print(pool.submit(measure, job, args.rows, args.intents, path).result(), flush=True)


if __name__ == "__main__":
    main()
