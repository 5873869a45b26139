"""Find what is wrong with a labelled set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from clustering.encoder import Encoder
from reclassify import intents as whole_intents
from reclassify import mislabels, ridge, thesis
from reclassify.corpus import Corpus, coded, commonest, read, rows_by_code
from reclassify.method import Method
from reclassify.model import Strangeness
from reclassify.results import Finding, Kind, Reason, Report
from reclassify.space import Features, Space, blocks, leaders

NEAREST_EXAMPLES = 3
# Ambiguous and out-of-scope findings are hints. Each kind is held to this share of the rows, to stay readable.
HINT_SHARE = 0.01
FEWEST_HINTS = 5
# An utterance fits no intent when it is stranger than this share of the utterances of an unseen intent would be.
STRANGER = 0.9
STRANGER_IF_WRONG = 0.75
# An utterance whose label may well be right is ambiguous when another intent scores this share of its own, or more.
CLOSE_CALL = 0.8


def audit(
    texts: Sequence[str],
    intents: Sequence[str | None],
    language: str = "en",
    *,
    embeddings: np.ndarray | None = None,
    synonyms: Mapping[str, str] | None = None,
    encoder: Encoder | None = None,
    words_only: bool = False,
    method: Method | None = None,
    seed: int = 0,
) -> list[Finding]:
    """The utterances whose label deserves a look, surest first. Rows whose intent is None are passed over.

    `embeddings`, one row per text, spares the encoding. `synonyms` maps each variant to its canonical value; give the
    `encoder` as well as the embeddings, and the texts that they change are encoded again.
    """
    return examine(
        texts,
        intents,
        language,
        embeddings=embeddings,
        synonyms=synonyms,
        encoder=encoder,
        words_only=words_only,
        method=method,
        seed=seed,
        intents_too=False,
    ).findings


def examine(
    texts: Sequence[str],
    intents: Sequence[str | None],
    language: str = "en",
    *,
    embeddings: np.ndarray | None = None,
    synonyms: Mapping[str, str] | None = None,
    encoder: Encoder | None = None,
    words_only: bool = False,
    method: Method | None = None,
    seed: int = 0,
    intents_too: bool = True,
) -> Report:
    """What `audit` finds, and from the same fit the intents that overlap, hold two topics or have too few examples."""
    method = method or Method()
    rows, names, given = coded(texts, intents)
    if not names:
        return Report([], [])
    corpus = read(
        texts,
        language,
        rows=rows,
        embeddings=embeddings,
        synonyms=synonyms,
        encoder=encoder,
        words_only=words_only or len(names) == 1,
        method=method,
    )
    pairs, claim_of = np.unique(np.c_[corpus.place, given], axis=0, return_inverse=True)
    claims = _Claims(pairs[:, 0], pairs[:, 1], [rows[sources].tolist() for sources in rows_by_code(claim_of)], names)
    small = whole_intents.too_few(claims.codes, claims.sources, names) if intents_too else []
    if len(names) == 1:
        return Report([], small)

    codes = commonest(corpus.place, given)
    weigh = _by_ridge if method.scorer == "ridge" else _by_thesis
    space, first_choice, verdicts = weigh(corpus, codes, claims, method, seed)
    findings = _explained(_with_twins(verdicts, claims), claims, space)
    findings.sort(key=lambda finding: (-finding.score, finding.index))
    if method.budget:
        findings = findings[: max(1, round(method.budget * len(rows)))]
    if not intents_too:
        return Report(findings, [])
    sources = [claims.sources[claim] for claim in np.flatnonzero(claims.codes == codes[claims.rows])]
    overlaps = whole_intents.overlaps(codes, first_choice, sources, names)
    sound = np.setdiff1d(np.arange(len(codes)), claims.rows[[c for c, v in verdicts.items() if v.kind != "ambiguous"]])
    return Report(findings, [*overlaps, *whole_intents.two_topics(corpus, space, codes, sound, sources, names), *small])


@dataclass(frozen=True)
class _Claims:
    """Each distinct text under each of its intents, ordered by text."""

    rows: np.ndarray  # in the corpus
    codes: np.ndarray
    sources: list[list[int]]  # the input rows that make each claim
    names: list[str]


@dataclass(frozen=True)
class _Verdict:
    kind: Kind
    reason: Reason
    rival: int
    score: float


def _by_ridge(
    corpus: Corpus, codes: np.ndarray, claims: _Claims, method: Method, seed: int
) -> tuple[Space, np.ndarray, dict[int, _Verdict]]:
    space = Features.fit(corpus)[1]
    fit = ridge.fit(space, codes, seed=seed)
    judgement = mislabels.judge(fit, space, codes, len(claims.names), claims.rows, claims.codes, seed)
    scores, wrong = judgement.scores, judgement.wrong
    strangeness = Strangeness.fit(fit, space, judgement.codes, scores, seed)
    strange = strangeness.rows[claims.rows]
    rank = np.searchsorted(np.sort(strangeness.strangers), strange) / len(strangeness.strangers)

    own, (rival, other) = scores[claims.rows, claims.codes], _rivals(leaders(scores, 2), claims)
    # Left out of an intent of very few examples, any of them would look lost.
    well_known = np.bincount(claims.codes)[claims.codes] >= whole_intents.FEWEST_EXAMPLES
    hints = max(FEWEST_HINTS, ceil(HINT_SHARE * len(codes)))
    verdicts: dict[int, _Verdict] = {}

    def add(kind: Kind, reason: Reason, chosen: np.ndarray, score: np.ndarray, most: int | None = None) -> None:
        fresh = [claim for claim in np.flatnonzero(chosen).tolist() if claim not in verdicts]
        for claim in sorted(fresh, key=lambda claim: -score[claim])[:most]:
            verdicts[claim] = _Verdict(kind, reason, rival[claim], float(score[claim]))

    lost = well_known & (strange > 0)
    add("out_of_scope", "far_from_all", lost & (wrong > 0.5) & (rank > STRANGER_IF_WRONG), rank * wrong)
    add("mislabelled", "closer_to_rival", (wrong > 0.5) & (other > own), wrong)
    add("out_of_scope", "far_from_all", lost & (rank > STRANGER), rank / 2, hints)
    torn = well_known & (other > CLOSE_CALL * own) & (rank < 0.5)
    add("ambiguous", "between_two", torn, np.minimum(wrong, 0.5), hints)
    return space, judgement.first_choice, verdicts


def _by_thesis(
    corpus: Corpus, codes: np.ndarray, claims: _Claims, method: Method, seed: int
) -> tuple[Space, np.ndarray, dict[int, _Verdict]]:
    matrix = thesis.tf_idf(corpus.wording)[0]
    top, values = leaders(thesis.own_scores(matrix, codes, len(claims.names), method, seed), 2)
    too_low, too_close = thesis.rules(values, method)
    rival = _rivals((top, values), claims)[0]
    verdicts = {}
    for claim, (row, code) in enumerate(zip(claims.rows, claims.codes, strict=True)):
        best, second = values[row].clip(0, 1).tolist()
        # The thesis ranks moves by the other intent's score. What its rules remove comes after them.
        if too_low[row]:
            verdicts[claim] = _Verdict("out_of_scope", "far_from_all", rival[claim], method.least_score - best)
        elif too_close[row]:
            verdicts[claim] = _Verdict("ambiguous", "between_two", rival[claim], method.least_gap - (best - second))
        elif top[row, 0] != code:
            verdicts[claim] = _Verdict("mislabelled", "closer_to_rival", rival[claim], best)
    return thesis.space(matrix), top[:, 0], verdicts


def _rivals(leading: tuple[np.ndarray, np.ndarray], claims: _Claims) -> tuple[np.ndarray, np.ndarray]:
    """For each claim, the best other intent and its score."""
    top, values = leading
    column = (top[claims.rows, 0] == claims.codes).astype(int)
    return top[claims.rows, column], values[claims.rows, column]


def _with_twins(verdicts: dict[int, _Verdict], claims: _Claims) -> dict[int, _Verdict]:
    """One text under two intents is always a finding: a wrong label if the set tells which, or else a doubt."""
    verdicts = dict(verdicts)
    for twins in (group for group in rows_by_code(claims.rows) if len(group) > 1):
        losers = {claim: verdicts[claim] for claim in twins if claim in verdicts}
        losers = {claim: verdict for claim, verdict in losers.items() if verdict.kind == "mislabelled"}
        standing = [claim for claim in twins if claim not in losers]
        for claim in twins:
            others = sorted((twin for twin in twins if twin != claim), key=lambda twin: twin in losers)
            if claim in losers:
                reason: Reason = "same_text" if losers[claim].rival in claims.codes[others] else "closer_to_rival"
                verdicts[claim] = _Verdict("mislabelled", reason, losers[claim].rival, losers[claim].score)
            elif len(standing) > 1:
                verdicts[claim] = _Verdict("ambiguous", "same_text", claims.codes[others[0]], 1.0)
    return verdicts


def _explained(verdicts: dict[int, _Verdict], claims: _Claims, space: Space) -> list[Finding]:
    """Findings for every input row concerned, each with the nearest examples of both intents."""
    found = np.array(list(verdicts), int)
    asked = np.r_[found, found]
    wanted = np.r_[claims.codes[found], [verdict.rival for verdict in verdicts.values()]].astype(int)
    suspect = np.zeros(len(claims.rows), np.float32)
    suspect[[claim for claim, verdict in verdicts.items() if verdict.kind == "mislabelled"]] = 2
    nearest: list[tuple[int, ...]] = [()] * len(asked)
    for cells, inside in zip(rows_by_code(wanted), rows_by_code(claims.codes), strict=False):
        for block in blocks(len(cells)):
            askers = asked[cells[block]]
            # An example that is itself suspect is poor evidence, so it comes last.
            similarity = space[claims.rows[askers]].similarity(space[claims.rows[inside]]) - suspect[inside]
            similarity[claims.rows[askers, None] == claims.rows[inside]] = 9  # its twin, or itself
            for cell, asker, best in zip(
                cells[block], askers, leaders(similarity, NEAREST_EXAMPLES + 1)[0], strict=True
            ):
                nearest[cell] = tuple(claims.sources[claim][0] for claim in inside[best] if claim != asker)
    return [
        Finding(
            index=index,
            kind=verdict.kind,
            suggestion=None if verdict.kind == "out_of_scope" else claims.names[verdict.rival],
            score=verdict.score,
            reason=verdict.reason,
            rival=claims.names[verdict.rival],
            like_own=nearest[at][:NEAREST_EXAMPLES],
            like_rival=nearest[len(found) + at][:NEAREST_EXAMPLES],
        )
        for at, (claim, verdict) in enumerate(verdicts.items())
        for index in claims.sources[claim]
    ]
