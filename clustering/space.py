"""Everything costly that depends on the texts alone: vectors, neighbours, starting clusters and a kernel."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.linalg import eigh
from scipy.sparse import csr_matrix, diags
from scipy.spatial.distance import squareform

from clustering.arrays import CHUNK, dots, members, unit
from clustering.neighbours import nearest

Progress = Callable[[int, int], object]

FORMAT = 1
NEIGHBOURS = 10
# Ward's linkage is quadratic, so it sees a sample; the other rows join the nearest centre.
WARD_ROWS = 5000
MOST_CELLS = 400
# The kernel is approximated from this many rows, in this many dimensions. More of either labelled no better.
LANDMARKS, KERNEL_DIMENSIONS = 1536, 512
# How much of its neighbours a row takes on before the kernel sees it.
BLEND = 0.4


@dataclass(frozen=True, eq=False)
class Space:
    """The texts as the engine sees them. It holds no text."""

    vectors: np.ndarray  # one unit row per text
    neighbours: np.ndarray  # each row's nearest rows
    cells: np.ndarray  # each row's starting cluster
    landmarks: np.ndarray  # the rows that span the kernel
    projection: np.ndarray  # from the kernel values at the landmarks to `features`

    @classmethod
    def build(
        cls,
        texts: Sequence[str],
        language: str,
        *,
        embeddings: np.ndarray | None = None,
        words_only: bool = False,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> Space:
        """Without `embeddings` the language's model encodes the texts. `progress(done, total)` counts the steps."""
        from clustering.vectors import vectorise

        if progress:
            progress(0, 4)
        vectors = vectorise(texts, language, embeddings=embeddings, words_only=words_only, seed=seed)
        return cls.from_vectors(vectors, seed=seed, progress=progress)

    @classmethod
    def from_vectors(cls, vectors: np.ndarray, *, seed: int = 0, progress: Progress | None = None) -> Space:
        """The space of rows that are already vectors, centred on the corpus."""
        report = progress or (lambda done, total: None)
        vectors = unit(np.asarray(vectors, np.float32))
        order = np.random.default_rng(seed).permutation(len(vectors))
        report(1, 4)
        neighbours = _neighbours(vectors, seed)
        around = _walk(vectors, neighbours) @ vectors
        report(2, 4)
        cells = _cells(unit(vectors + around), order[:WARD_ROWS])
        report(3, 4)
        landmarks = order[:LANDMARKS]
        projection = _projection(unit(vectors[landmarks] + BLEND * around[landmarks]))
        report(4, 4)
        return cls(vectors, neighbours, cells, landmarks, projection)

    def to_bytes(self) -> bytes:
        """An npz archive. The vectors are kept at half precision, which moves a cosine by less than 0.001."""
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        archive = io.BytesIO()
        arrays["vectors"] = self.vectors.astype(np.float16)
        np.savez(archive, format=FORMAT, **arrays)
        return archive.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Space:
        """The space that `to_bytes` wrote. A ValueError means that it has to be built again."""
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as archive:
                version, arrays = archive["format"], {field.name: archive[field.name] for field in fields(cls)}
        except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile) as error:
            raise ValueError("These bytes are not a stored space; build it again.") from error
        if version != FORMAT:
            raise ValueError(f"This space was stored in format {version}, not {FORMAT}; build it again.")
        return cls(**arrays | {"vectors": unit(arrays["vectors"].astype(np.float32))})

    def __len__(self) -> int:
        return len(self.vectors)

    @cached_property
    def walk(self) -> csr_matrix:
        """The neighbour graph with rows that sum to 1: `walk @ values` averages over each row's neighbours."""
        return _walk(self.vectors, self.neighbours)

    @cached_property
    def smooth(self) -> np.ndarray:
        """Each row averaged with its neighbours, which takes out much of what is particular to its wording."""
        return unit(self.vectors + self.walk @ self.vectors)

    @cached_property
    def scatter(self) -> np.ndarray:
        return self.vectors.T @ self.vectors

    @cached_property
    def features(self) -> np.ndarray:
        """Rows whose products approximate the kernel exp(cosine - 1), by Nyström's method."""
        blended = unit(self.vectors + BLEND * (self.walk @ self.vectors))
        landmarks = blended[self.landmarks].T
        features = np.empty((len(self), self.projection.shape[1]), np.float32)
        for start in range(0, len(self), CHUNK):
            features[start : start + CHUNK] = np.exp(blended[start : start + CHUNK] @ landmarks - 1) @ self.projection
        return features

    @cached_property
    def residual(self) -> np.ndarray:
        """The part of each row's variance that `features` leaves out."""
        return (1 - dots(self.features, self.features)).clip(0)

    def similarity(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """How alike the rows of each pair look, from 0 to 1. Above a half, they are more often one intent than not."""
        return (dots(self.smooth[i], self.smooth[j]) + 0.1).clip(0, 1)


def _neighbours(vectors: np.ndarray, seed: int) -> np.ndarray:
    rows, count = len(vectors), max(0, min(NEIGHBOURS, len(vectors) - 1))
    if not count:
        return np.empty((rows, 0), np.int32)
    found = nearest(vectors, count + 1, seed)[1]
    own = np.arange(rows)[:, None]
    # A row is not its own neighbour, unless the index found too few others; among equal rows it need not come first.
    found = np.take_along_axis(found, np.argsort(found == own, axis=1, kind="stable"), axis=1)[:, :count]
    return np.where(found < 0, own, found).astype(np.int32)


def _walk(vectors: np.ndarray, neighbours: np.ndarray) -> csr_matrix:
    rows, count = neighbours.shape
    cosines = np.array([dots(vectors, vectors[column]) for column in neighbours.T], np.float32).T
    weights = cosines.ravel().clip(0.01) ** 3
    graph = csr_matrix((weights, neighbours.ravel(), np.arange(rows + 1) * count), shape=(rows, rows), copy=True)
    graph = graph + graph.T
    return (diags(1 / (graph @ np.ones(rows, np.float32)).clip(1e-9)) @ graph).tocsr() if rows else graph


def _cells(smooth: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Somewhat more clusters than such a corpus usually has intents: joining two costs less than finding a split."""
    count = round(min(0.16 * len(smooth) ** 0.8, 2.5 * len(smooth) ** 0.5, MOST_CELLS))
    cells = np.zeros(len(smooth), np.int32)
    if count < 2:
        return cells
    distances = np.sqrt(squareform(2 - 2 * smooth[sample] @ smooth[sample].T, checks=False).clip(0))
    tree = linkage(distances, "ward")
    cells[:] = -1
    # The floor keeps rows that are all alike in one cell.
    cells[sample] = fcluster(tree, max(tree[-count, 2], 0.05), "distance") - 1
    for _ in range(3):
        centres = unit(members(cells, cells.max() + 1) @ smooth).T
        for start in range(0, len(smooth), CHUNK):
            cells[start : start + CHUNK] = (smooth[start : start + CHUNK] @ centres).argmax(axis=1)
    return cells


def _projection(landmarks: np.ndarray) -> np.ndarray:
    if not len(landmarks):
        return np.empty((0, 0), np.float32)
    values, directions = eigh(np.exp(landmarks @ landmarks.T - 1), driver="evd")
    kept = np.flatnonzero(values > 1e-5 * values[-1])[-KERNEL_DIMENSIONS:]
    return directions[:, kept] / np.sqrt(values[kept])
