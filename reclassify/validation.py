"""Cross-validate a linear SVM on the current labels, as in step 4 of Schild et al. 2022."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from clustering.encoder import Encoder
from clustering.vectors import vectorise
from reclassify.corpus import coded, commonest, even_sample, folds, read, rows_by_code
from reclassify.results import Confusion, IntentScore, TooFewExamples, Validation

FOLDS = 5
# Training costs rows times intents. Past this product a sample is validated, though of no fewer rows per intent.
MOST_WORK = 1_500_000
MOST_ROWS = 30_000
SAMPLED_PER_INTENT = 5
# After this many steps, over 99% of the predictions are those of the exact solution.
STEPS = 60


def validate(
    texts: Sequence[str],
    intents: Sequence[str | None],
    language: str = "en",
    *,
    embeddings: np.ndarray | None = None,
    synonyms: Mapping[str, str] | None = None,
    encoder: Encoder | None = None,
    words_only: bool = False,
    seed: int = 0,
) -> Validation:
    """How well the labels can be learnt from each other. That is consistency, not relevance to the business."""
    rows, names, given = coded(texts, intents)
    outline = read(texts, language, rows=rows, synonyms=synonyms, words_only=True)
    codes = commonest(outline.place, given)
    sizes = np.bincount(codes, minlength=len(names))
    tested = np.flatnonzero(sizes > 1)
    if len(tested) < 2:
        raise TooFewExamples("Validation needs at least two intents with two different utterances each.")
    kept = np.flatnonzero(sizes[codes] > 1)
    most = max(min(MOST_ROWS, MOST_WORK // len(tested)), SAMPLED_PER_INTENT * len(tested))
    kept = kept[even_sample(codes[kept], most, seed)]
    copies = rows_by_code(outline.place)
    sources = [rows[copies[place][given[copies[place]] == codes[place]]] for place in kept]
    corpus = read(
        texts,
        language,
        rows=[source[0] for source in sources],
        embeddings=embeddings,
        synonyms=synonyms,
        encoder=encoder,
        words_only=words_only,
    )
    vectors = vectorise(corpus.wording, language, embeddings=corpus.embeddings, words_only=words_only, seed=seed)

    codes = codes[kept]
    predicted, fold = np.empty_like(codes), folds(codes, FOLDS, seed)
    for held in (fold == turn for turn in np.unique(fold)):
        predicted[held] = svm_predictions(vectors[~held], codes[~held], vectors[held])

    precision, recall, f1, examples = precision_recall_fscore_support(codes, predicted, labels=tested, zero_division=0)
    scores = [
        IntentScore(names[code], int(examples[at]), float(precision[at]), float(recall[at]), float(f1[at]))
        for at, code in enumerate(tested)
    ]
    confused: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at in np.flatnonzero(predicted != codes):
        confused[names[codes[at]], names[predicted[at]]] += sources[at].tolist()
    confusions = [Confusion(*pair, tuple(indices)) for pair, indices in confused.items()]
    return Validation(
        accuracy=float(np.mean(predicted == codes)),
        macro_f1=float(f1.mean()),
        examples=len(codes),
        intents=sorted(scores, key=lambda score: score.f1),
        confusions=sorted(confusions, key=lambda confusion: -len(confusion.indices)),
        untested=[names[code] for code in np.flatnonzero(sizes < 2)],
    )


def svm_predictions(known: np.ndarray, codes: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The code of each new row, by the SVM of scikit-learn's LinearSVC: one against the rest, squared hinge, C = 1.

    LinearSVC trains one intent after another, a row at a time. Accelerated gradient descent (Nesterov 1983) trains all
    at once in matrix products, which is several times quicker with many intents.
    """
    known, new = (np.c_[rows, np.ones(len(rows), np.float32)] for rows in (known, new))
    present = np.unique(codes)
    sides = np.where(codes[:, None] == present, np.float32(1), np.float32(-1))
    # The loss never curves more than it would with every row inside the margin, so this step cannot overshoot.
    step = np.linalg.inv(np.eye(known.shape[1]) + 2 * known.T @ known).astype(np.float32)
    weights = ahead = 2 * step @ (known.T @ sides)
    for turn in range(STEPS):
        shortfall = (1 - sides * (known @ ahead)).clip(0)
        last, weights = weights, ahead - step @ (ahead - 2 * (known.T @ (sides * shortfall)))
        ahead = weights + turn / (turn + 3) * (weights - last)
    return present[(new @ weights).argmax(axis=1)]
