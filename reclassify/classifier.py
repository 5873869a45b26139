"""A trained intent classifier that can leave the app as one file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import safetensors.numpy
import scipy.sparse as sp
from scipy.special import expit, logit

from clustering.encoder import Encoder
from clustering.terms import BUCKETS, Terms
from reclassify import ridge
from reclassify.corpus import coded, commonest, read
from reclassify.model import USUAL_WEIGHTS, Model
from reclassify.results import Guess, Prediction, TooFewExamples
from reclassify.space import Features, Space

FORMAT = "intentloom-classifier"
# Goes up whenever the arrays, the terms or the kernel change their meaning.
VERSION = 1
# Labels that are worth training on are mostly right, so they are followed more closely than in an audit.
PENALTY = 0.07
# The exact fit takes 4 bytes times the square of this.
EXACT_ROWS = 16_000
# The share of texts that are expected to have none of the intents, unless the caller knows better.
UNKNOWN_SHARE = 0.05


@dataclass(eq=False)
class Classifier:
    """Make one with `train` or `from_bytes`."""

    intents: list[str]
    language: str
    encoder_name: str | None  # None when only words are used
    synonyms: dict[str, str]
    _features: Features = field(repr=False)
    _model: Model = field(repr=False)  # with one more intent than `intents` if it was shown what is out of scope
    _encoder: Encoder | None = field(default=None, repr=False)

    @classmethod
    def train(
        cls,
        texts: Sequence[str],
        intents: Sequence[str | None],
        language: str = "en",
        *,
        out_of_scope: Sequence[str] = (),
        embeddings: np.ndarray | None = None,
        synonyms: Mapping[str, str] | None = None,
        encoder: Encoder | None = None,
        words_only: bool = False,
        seed: int = 0,
    ) -> "Classifier":
        """Learn from the rows that have an intent, and from examples of what is out of scope.

        `embeddings` has a row for each of `[*texts, *out_of_scope]`, made by `encoder` or else by the default model.
        """
        rows, names, given = coded(texts, intents)
        if len(names) < 2:
            raise TooFewExamples("A classifier needs at least two intents with an utterance each.")
        encoder = None if words_only else encoder or Encoder(language=language)
        if encoder and embeddings is not None and np.shape(embeddings)[1:] != (encoder.dimensions,):
            raise ValueError(f"The embeddings were not made by {encoder.name}. Pass the encoder that made them.")
        corpus = read(
            [*texts, *out_of_scope],
            language,
            rows=np.r_[rows, len(texts) + np.arange(len(out_of_scope))],
            embeddings=embeddings,
            synonyms=synonyms,
            encoder=encoder,
            words_only=words_only,
        )
        codes = commonest(corpus.place, np.r_[given, np.full(len(out_of_scope), len(names))])
        features, space = Features.fit(corpus)
        fit = ridge.fit(space, codes, penalty=PENALTY, exact_rows=EXACT_ROWS, seed=seed)
        model = Model.fit(fit, space, codes, len(names) + bool(len(out_of_scope)), seed)
        name = encoder.name if encoder else None
        return cls(list(map(str, names)), language, name, dict(synonyms or {}), features, model, encoder)

    def predict(self, texts: Sequence[str], top: int = 3, *, unknown_share: float = UNKNOWN_SHARE) -> list[Prediction]:
        """The intent of each text, or None, with its `top` likeliest intents.

        Raise `unknown_share` for traffic that is often out of scope; at 0, a text is never None for being strange.
        """
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts; for one text, pass [text].")
        if top < 1 or not 0 <= unknown_share < 1:
            raise ValueError("top must be 1 or more, and unknown_share from 0 to below 1.")
        if not len(texts):
            return []
        if self.encoder_name and not self._encoder:
            self._encoder = Encoder(self.encoder_name)
        if self._encoder and self._encoder.dimensions != len(self._features.centre):
            raise ValueError(f"This classifier was trained with {self.encoder_name}, not with {self._encoder.name}.")
        corpus = read(texts, self.language, synonyms=self.synonyms, encoder=self._encoder, words_only=not self._encoder)
        best, chances, strangeness = self._model.judge(self._features.transform(corpus), top + 1)
        unknown = expit(strangeness + logit(unknown_share))
        unknown[[not text.strip() for text in corpus.texts]] = 1
        predictions = [self._prediction(*row, top) for row in zip(best, chances, unknown, strict=True)]
        return [predictions[place] for place in corpus.place]

    def _prediction(self, best: np.ndarray, chances: np.ndarray, unknown: float, top: int) -> Prediction:
        is_intent = best < len(self.intents)
        chances = chances * (1 - unknown)
        guesses = tuple(
            Guess(self.intents[code], float(chance))
            for code, chance in zip(best[is_intent][:top], chances[is_intent], strict=False)
        )
        none = float(unknown + chances[~is_intent].sum())
        if none > 0.5 or not is_intent[0]:
            return Prediction(None, none, guesses)
        return Prediction(guesses[0].intent, guesses[0].confidence, guesses)

    def to_bytes(self) -> bytes:
        """A safetensors file: arrays of numbers, one of which is a JSON header. Loading it runs no code."""
        header = {
            "format": FORMAT,
            "version": VERSION,
            "intents": self.intents,
            "language": self.language,
            "encoder": self.encoder_name,
            "synonyms": self.synonyms,
            "sharpness": self._model.sharpness,
            "unknown_idf": self._features.terms.unknown_idf,
        }
        sparse = self._model.landmarks.sparse
        arrays = {
            "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
            "buckets": self._features.terms.buckets,
            "idf": self._features.terms.idf,
            "dense_terms": self._features.dense_terms,
            "centre": self._features.centre,
            "dense": self._model.landmarks.dense.astype(np.float16),
            "sparse_values": sparse.data.astype(np.float16),
            "sparse_columns": sparse.indices,
            "sparse_starts": sparse.indptr,
            "codes": self._model.codes,
            "weights": self._model.weights,
            "strangeness": self._model.strangeness,
        }
        return safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})

    @classmethod
    def from_bytes(cls, raw: bytes, encoder: Encoder | None = None) -> "Classifier":
        """Read what `to_bytes` wrote. `encoder` stands in for the model that the file names, such as a local copy."""
        try:
            arrays = safetensors.numpy.load(bytes(raw))
            header = json.loads(arrays["header"].tobytes())
            if header["format"] == FORMAT and header["version"] == VERSION:
                features, model = _restored(header, arrays)
                named = header["intents"], header["language"], header["encoder"], header["synonyms"]
                return cls(*named, features, model, encoder if header["encoder"] else None)
            found = f"{header['format']} version {header['version']}"
        except (safetensors.SafetensorError, KeyError, ValueError, TypeError, IndexError) as error:
            raise ValueError("This is not an Intentloom classifier, or it is damaged.") from error
        raise ValueError(f"This file is {found}, and only {FORMAT} version {VERSION} can be read. Train it again.")


def _restored(header: dict, arrays: dict[str, np.ndarray]) -> tuple[Features, Model]:
    terms = Terms(arrays["buckets"], arrays["idf"], header["unknown_idf"])
    sparse = sp.csr_matrix(
        (arrays["sparse_values"].astype(np.float32), arrays["sparse_columns"], arrays["sparse_starts"]),
        shape=(len(arrays["codes"]), max(1, len(terms.buckets))),
    )
    sparse.check_format()  # scipy trusts the indices, and would read out of bounds
    rows, columns = arrays["weights"].shape
    dense_shape = (rows, len(arrays["centre"]) + len(arrays["dense_terms"]))
    if (
        arrays["dense"].shape != dense_shape
        or rows != sparse.shape[0]
        or columns - len(header["intents"]) not in (0, 1)
        or terms.idf.shape != terms.buckets.shape
        or arrays["strangeness"].shape != USUAL_WEIGHTS.shape
        or not ((terms.buckets >= 0) & (terms.buckets < 2 * BUCKETS)).all()
        or not ((arrays["dense_terms"] >= 0) & (arrays["dense_terms"] < len(terms.buckets))).all()
    ):
        raise ValueError("The arrays do not fit together.")
    landmarks = Space(arrays["dense"].astype(np.float32), sparse)
    model = Model(landmarks, arrays["codes"], arrays["weights"], header["sharpness"], arrays["strangeness"])
    return Features(terms, arrays["dense_terms"], arrays["centre"]), model
