"""Play several settings several times each, and keep one line per round."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from clustering.loop import Loop
from clustering.published import Method, PublishedClustering
from clustering.published.constraints import Matrix
from clustering.published.method import FACTORS
from clustering.published.vectors import preprocess, vectorise

from .expert import play
from .measures import classifier_accuracy, quality

DEFAULT_ENGINE = "default engine"
# The default engine refits after this many answers, or after one per so many rows if that is more.
SMALLEST_BATCH, ROWS_PER_ANSWER = 5, 200
# Cross-validation costs many rounds, so it waits until the v-measure has moved this far.
CLASSIFIER_STEP = 0.03


@dataclass(frozen=True)
class Plan:
    """What all the runs of one simulation have in common."""

    language: str
    repeats: int = 1
    error_rate: float = 0
    answers: int | None = None  # None: until nothing is left to ask
    batch: int | None = None  # of the default engine; a published method has its own
    seed: int = 0
    classifier: bool = False


def setting_name(method: Method | None) -> str:
    return DEFAULT_ENGINE if method is None else " ".join(getattr(method, factor) for factor in FACTORS)


def simulate(
    texts: Sequence[str],
    intents: Sequence[str],
    methods: Sequence[Method | None],
    plan: Plan,
    jobs: int = 1,
) -> Iterator[pd.DataFrame]:
    """A table for each run as it ends, repeat by repeat, with one line per round. None is the default engine."""
    if len(texts) != len(intents):
        raise ValueError(f"There are {len(texts)} texts but {len(intents)} intents.")
    for method in filter(None, methods):
        method.check(len(texts), plan.language)
    truth = np.unique(intents, return_inverse=True)[1]

    @cache
    def prepared(preprocessing: str) -> list[str]:
        return preprocess(texts, preprocessing, plan.language)

    @cache
    def vectors_of(preprocessing: str, vectors: str) -> Matrix:
        return vectorise(prepared(preprocessing), vectors, plan.language)

    # As in the paper's Figure 3, and the same for every setting, so that only the labels differ.
    features = vectors_of("simple", "tfidf") if plan.classifier else None
    vectors = [vectors_of(m.preprocessing, m.vectors) if m else vectors_of("none", "encoder") for m in methods]
    return Parallel(jobs, return_as="generator")(
        delayed(_run)(texts, truth, method, its_vectors, features, plan, repeat)
        for repeat, (method, its_vectors) in product(range(plan.repeats), zip(methods, vectors, strict=True))
    )


def _run(
    texts: Sequence[str],
    truth: np.ndarray,
    method: Method | None,
    vectors: Matrix,
    features: Matrix | None,
    plan: Plan,
    repeat: int,
) -> pd.DataFrame:
    seed = plan.seed + repeat
    # Files are often sorted by intent, and the order of the rows must tell the method nothing.
    order = np.random.default_rng(seed).permutation(len(texts))
    loop = _start([texts[row] for row in order], method, vectors[order], plan.language, seed)
    batch = method.batch if method else plan.batch or max(SMALLEST_BATCH, len(texts) // ROWS_PER_ANSWER)
    lines = _measure(loop, truth[order], None if features is None else features[order], batch, plan, seed)
    levels = {factor: getattr(method, factor, None) for factor in FACTORS}
    return pd.DataFrame({"setting": setting_name(method), **levels, "repeat": repeat, **line} for line in lines)


def _start(texts: list[str], method: Method | None, vectors: Matrix, language: str, seed: int) -> Loop:
    if method:
        return PublishedClustering(texts, method, language, seed, vectors=vectors)
    from clustering import InteractiveClustering

    return InteractiveClustering(texts, language=language, seed=seed, embeddings=vectors)


def _measure(
    loop: Loop, truth: np.ndarray, features: Matrix | None, batch: int, plan: Plan, seed: int
) -> Iterator[dict[str, object]]:
    validated_at = -1.0
    for number, result in enumerate(play(loop, truth, batch, plan.error_rate, plan.answers, seed)):
        measures = quality(truth, result.labels)
        line = {"round": number, "answers": result.answers, "wrong_answers": result.wrong, **measures._asdict()}
        line |= {"seconds": result.seconds, "settled": result.settled}
        if features is not None:
            last = result.settled or result.answers == plan.answers
            line["classifier_accuracy"] = np.nan
            if last or abs(measures.v_measure - validated_at) >= CLASSIFIER_STEP:
                line["classifier_accuracy"] = classifier_accuracy(features, result.labels)
                validated_at = measures.v_measure
        yield line
