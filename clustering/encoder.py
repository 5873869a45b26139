"""Sentence embeddings from a BERT-type model, run in int8 by CTranslate2."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# A batch this small keeps a layer's activations in the processor's cache.
TOKENS_PER_BATCH = 512
# Texts are tokenised this many at a time, which bounds memory and the wait for the first sign of progress.
TEXTS_PER_CHUNK = 4096
# No token is near this long, so cutting a text at this many characters per token loses nothing that the model reads.
CHARACTERS_PER_TOKEN = 32

POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda states: states.mean(axis=1),
    "max": lambda states: states.max(axis=1),
    "cls": lambda states: states[:, 0],
}


class EncoderUnavailable(Exception):
    """The model cannot be had or cannot be run. The message is meant for a person."""


def default_model(language: str) -> str:
    """The model used for a language (ISO 639-1) when none is named."""
    return ENGLISH if language == "en" else MULTILINGUAL


class Encoder:
    """A sentence model, named as on the Hugging Face hub or by its local folder.

    The model is converted on first use. From then on it loads from the cache folder, without the network.
    """

    def __init__(self, model: str | None = None, language: str = "en") -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        self.name = model or default_model(language)
        self._threads = _threads()
        folder = _converted(self.name)
        try:
            settings = json.loads((folder / "settings.json").read_text())
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            # One replica per core, each on batches of its own, is faster than sharing every product between cores.
            self._model = ctranslate2.Encoder(
                str(folder), compute_type="int8", inter_threads=self._threads, intra_threads=1
            )
        except Exception as error:  # tokenizers raises the bare class
            raise EncoderUnavailable(
                f"The sentence model {self.name} could not be loaded ({error}). Delete {folder} to prepare it again."
            ) from error
        self.dimensions: int = settings["dimensions"]
        self._poolings = [POOLINGS[name] for name in settings["poolings"]]
        self._lower_case = settings["lower_case"]
        self._characters = settings["length"] * CHARACTERS_PER_TOKEN

    def encode(self, texts: Sequence[str], progress: Callable[[int, int], object] | None = None) -> np.ndarray:
        """One float32 unit row per text. `progress(done, total)` counts distinct texts, each encoded once."""
        row_of: dict[str, int] = {}
        rows = [row_of.setdefault(self._readable(text), len(row_of)) for text in texts]
        distinct = list(row_of)
        embeddings = np.empty((len(distinct), self.dimensions), np.float32)
        done = reported = 0
        with ThreadPoolExecutor(self._threads) as pool:
            for batches, tokens in self._chunks(distinct):
                for batch, pooled in zip(batches, pool.map(self._forward, tokens), strict=True):
                    embeddings[batch] = pooled
                    done += len(batch)
                    if progress and (done == len(distinct) or done - reported >= max(64, len(distinct) / 200)):
                        progress(reported := done, len(distinct))
        return embeddings if len(distinct) == len(rows) else embeddings[rows]

    def _readable(self, text: str) -> str:
        text = text.strip()[: self._characters].encode(errors="replace").decode()
        return text.lower() if self._lower_case else text

    def _chunks(self, texts: list[str]) -> Iterator[tuple[list[np.ndarray], list[list[list[int]]]]]:
        """Batches of rows with their tokens. The texts of a batch are equally long, so nothing is spent on padding."""
        by_size = np.argsort([len(text) for text in texts], kind="stable")
        for start in range(0, len(texts), TEXTS_PER_CHUNK):
            rows = by_size[start : start + TEXTS_PER_CHUNK]
            tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast([texts[row] for row in rows])]
            lengths = [len(ids) for ids in tokens]
            batches = []
            for length, members in groupby(np.argsort(lengths, kind="stable"), lengths.__getitem__):
                alike = list(members)
                batches += np.array_split(alike, min(len(alike), -(-len(alike) * length // TOKENS_PER_BATCH)))
            yield [rows[batch] for batch in batches], [[tokens[i] for i in batch] for batch in batches]

    def _forward(self, tokens: list[list[int]]) -> np.ndarray:
        output = self._model.forward_batch(tokens)
        states = np.asarray(output.last_hidden_state)
        pooled = np.hstack([pooling(states) for pooling in self._poolings])
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)


def _threads() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdecimal() and int(limit):
        return int(limit)
    from joblib import cpu_count  # unlike os.cpu_count, it knows of a container's quota

    return cpu_count()


def _converted(model: str) -> Path:
    """The folder that holds the converted model. It appears whole or not at all."""
    root = Path(os.environ.get("INTENTLOOM_MODEL_DIR") or user_cache_path("intentloom") / "models")
    local = Path(model).expanduser()
    try:
        identity = [model]
        if local.is_dir():  # a model that was trained again into the same folder is another model
            files = sorted([*local.glob("*.*"), *local.glob("*/config.json")])
            identity = [f"{file.resolve()} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in files]
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]
        folder = root / "-".join([re.sub(r"[^\w-]", "_", local.name)[:60], digest])
        if not folder.is_dir():
            from clustering.checkpoint import convert

            root.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=root) as scratch:
                if not folder.is_dir():
                    convert(model, Path(scratch, "model"))
                    Path(scratch, "model").rename(folder)
    except OSError as error:
        raise EncoderUnavailable(
            f"The sentence model {model} could not be prepared in {root}: {error}. "
            "INTENTLOOM_MODEL_DIR can name another folder."
        ) from error
    return folder
