"""Sort a log of new utterances into the existing intents, and propose intents for the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from clustering.encoder import Encoder
from clustering.vectors import vectorise
from reclassify import proposals, ridge, thesis
from reclassify.corpus import Corpus, coded, commonest, read
from reclassify.method import Method
from reclassify.mislabels import share
from reclassify.model import Model
from reclassify.results import TooFewExamples, Triage
from reclassify.space import Features, leaders

# One row's strangeness counts up to this, either way; a labelled neighbour counts as wholly familiar.
STRONGEST_EVIDENCE = 4.0
# Before it is read, a log is believed to be like this many rows, this share of which have no existing intent.
PRIOR_ROWS = 10
PRIOR_SHARE = 0.2
# Taking a row from its intent is held to be this much worse than leaving a stranger in one.
COST_OF_REFUSING = 1.5
# A neighbourhood's mean evidence is worth that of this many rows.
POOLED_WORTH = 2.0
# Labelled rows at its rim can pull a missing intent's evidence this far below zero.
NEAR_CASE = 0.4
DOUBTFUL_BELOW = 0.7


def triage(
    texts: Sequence[str],
    intents: Sequence[str | None],
    log: Sequence[str],
    language: str = "en",
    *,
    out_of_scope: Sequence[str] = (),
    removed: Sequence[int] = (),
    embeddings: np.ndarray | None = None,
    synonyms: Mapping[str, str] | None = None,
    encoder: Encoder | None = None,
    words_only: bool = False,
    method: Method | None = None,
    seed: int = 0,
) -> Triage:
    """Give each row of the log an existing intent or None, and group what fits none into proposals.

    What resembles the `out_of_scope` examples gets None and joins no proposal. `removed` lists rows of `texts` that an
    audit took out of their intents: they teach nothing, get None, and may join proposals. In the result they follow the
    log, so that row `len(log) + i` is `texts[removed[i]]`.

    `embeddings` has a row for each of `[*texts, *log, *out_of_scope]`. The other options are those of `audit`.
    """
    if isinstance(log, str) or isinstance(out_of_scope, str):
        raise TypeError("The log and the out-of-scope examples are lists of texts; for one text, pass [text].")
    method, taken_out = method or Method(), set(removed)
    if not all(0 <= row < len(texts) for row in taken_out):
        raise ValueError(f"The removed rows must be positions among the {len(texts)} labelled texts.")
    rows, names, given = coded(texts, [None if row in taken_out else name for row, name in enumerate(intents)])
    if not len(log) and not taken_out:
        return Triage([], [], [], [], [])
    if len(names) < 2:
        raise TooFewExamples("Sorting new utterances needs at least two intents with an utterance each.")
    taught = np.r_[rows, len(texts) + len(log) + np.arange(len(out_of_scope))]
    corpus = read(
        [*texts, *log, *out_of_scope],
        language,
        rows=np.r_[taught, len(texts) + np.arange(len(log)), removed],
        embeddings=embeddings,
        synonyms=synonyms,
        encoder=encoder,
        words_only=words_only,
        method=method,
    )
    # The labelled texts come first in the corpus. What is out of scope is learnt as one more intent.
    codes = commonest(corpus.place[: len(taught)], np.r_[given, np.full(len(out_of_scope), len(names))])
    asked = corpus.place[len(taught) :]
    sort = _by_ridge if method.scorer == "ridge" else _by_thesis
    sorted_ = sort(corpus, codes, len(names), method, seed)

    homeless, confidences = sorted_.homeless[asked], sorted_.confidences[asked]
    homeless[len(log) :], confidences[len(log) :] = True, 1
    blank = np.array([not text.strip() for text in corpus.texts])[asked]
    junk = blank | (sorted_.junk[asked] & ~homeless)
    pool = np.flatnonzero(homeless & ~blank)
    found, elbow = proposals.propose(corpus, sorted_.graph, codes, asked, pool, names, method, seed)
    closest = [names[code] for code in sorted_.closest[asked]]
    confidences[blank] = 1
    doubtful = np.flatnonzero(confidences < DOUBTFUL_BELOW)
    return Triage(
        intents=[None if none else name for name, none in zip(closest, homeless | junk, strict=True)],
        confidences=confidences.tolist(),
        closest=closest,
        doubtful=doubtful[np.argsort(confidences[doubtful], kind="stable")].tolist(),
        proposals=found,
        elbow=elbow,
    )


@dataclass(frozen=True)
class _Sorted:
    """One entry per text of the corpus. A labelled text keeps its label."""

    closest: np.ndarray
    junk: np.ndarray  # nearer to the out-of-scope examples than to any intent
    homeless: np.ndarray  # near to nothing that is labelled
    confidences: np.ndarray
    graph: proposals.Graph

    @classmethod
    def of(
        cls,
        codes: np.ndarray,
        count: int,
        best_two: np.ndarray,
        homeless: np.ndarray,
        confidences: np.ndarray,
        graph: proposals.Graph,
    ) -> "_Sorted":
        """`best_two` covers the whole corpus; `homeless` and `confidences`, the texts without a label."""
        closest = np.where(best_two[:, 0] < count, best_two[:, 0], best_two[:, 1])
        closest[: len(codes)] = np.where(codes < count, codes, closest[: len(codes)])
        junk = np.r_[codes, best_two[len(codes) :, 0]] == count
        return cls(
            closest, junk, np.r_[np.zeros(len(codes), bool), homeless], np.r_[np.ones(len(codes)), confidences], graph
        )


def _by_ridge(corpus: Corpus, codes: np.ndarray, count: int, method: Method, seed: int) -> _Sorted:
    known, space = len(codes), Features.fit(corpus)[1]
    labelled = space[:known]
    model = Model.fit(ridge.fit(labelled, codes, seed=seed), labelled, codes, max(count, codes.max() + 1), seed)
    # A text under an intent keeps it, so judging starts at the first that is out of scope, or else at the last one.
    start = min(np.flatnonzero(codes == count), default=known - 1)
    best, chances, strangeness = model.judge(space[start:], 2)
    best, new = np.vstack([np.zeros((start, 2), int), best]), slice(known - start, None)
    del space, labelled, model
    graph = _graph(corpus, seed)
    unknown = _unknown(strangeness[new], graph, known)
    homeless = unknown > 0.5
    return _Sorted.of(codes, count, best, homeless, np.where(homeless, unknown, (1 - unknown) * chances[new, 0]), graph)


def _unknown(strangeness: np.ndarray, graph: proposals.Graph, known: int) -> np.ndarray:
    """The chance that each new text has no existing intent.

    Its neighbourhood speaks first: a missing intent is a region where the log has rows and the labelled set has none,
    even if it lies close to an existing intent. A near case is settled by how many strangers the whole log holds.
    """
    new = len(strangeness)
    evidence = np.r_[np.full(known, -STRONGEST_EVIDENCE), strangeness.clip(-STRONGEST_EVIDENCE, STRONGEST_EVIDENCE)]
    # Against a short log, labelled rows fill every neighbourhood by their number alone, so they count for less.
    pooled = graph.average(evidence, np.r_[np.full(known, min(1, new / known)), np.ones(new)])[known:]
    # The odds that the texts have on their own, dealt out again in the order of the pooled evidence.
    dealt = np.empty(new)
    dealt[np.argsort(pooled, kind="stable")] = np.sort(strangeness) + logit(share(strangeness, PRIOR_SHARE, PRIOR_ROWS))
    return expit(np.clip(dealt - np.log(COST_OF_REFUSING), POOLED_WORTH * pooled, POOLED_WORTH * (pooled + NEAR_CASE)))


def _by_thesis(corpus: Corpus, codes: np.ndarray, count: int, method: Method, seed: int) -> _Sorted:
    known, matrix = len(codes), thesis.tf_idf(corpus.wording)[0]
    best, values = leaders(thesis.scores(matrix[:known], codes, max(count, codes.max() + 1), matrix, method, seed), 2)
    too_low, too_close = thesis.rules(values[known:], method)
    homeless, score = too_low | too_close, values[known:, 0].clip(0, 1)
    return _Sorted.of(codes, count, best, homeless, np.where(homeless, 1 - score, score), _graph(corpus, seed))


def _graph(corpus: Corpus, seed: int) -> proposals.Graph:
    words_only = corpus.embeddings is None
    vectors = vectorise(corpus.wording, corpus.language, embeddings=corpus.embeddings, words_only=words_only, seed=seed)
    return proposals.Graph.of(vectors, seed)
