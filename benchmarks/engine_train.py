"""Fit the engine's weights (clustering/weights.json) on simulated projects.

    python -m benchmarks.engine_train DATA [--passes 3] [--without FILE ...]

The projects are drawn from labelled files, with fewer, broader or skewed intents, and with careful or careless
experts. Each pass plays them with the present weights and fits new ones to what the engine saw on the way.
"""

import argparse
import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment, minimize
from scipy.special import logit, logsumexp
from sklearn.metrics.cluster import contingency_matrix

from clustering import InteractiveClustering, odds
from clustering.arrays import members, unit
from clustering.encoder import Encoder
from clustering.estimate import accuracy_signs, gain_signs
from clustering.evidence import Evidence
from clustering.links import Links
from clustering.space import Space

# File, language, and for each project: rows, intents kept, intents that they are merged into, skew, words only.
RECIPES = {
    ("banking77", "en"): [(3080, 77, 77, 0, False), (1200, 40, 40, 1, False), (800, 20, 20, 0, True)],
    ("banking77-train", "en"): [(4000, 77, 77, 0.5, False), (2000, 77, 20, 0, False), (1500, 15, 15, 1, False)],
    ("clinc150", "en"): [
        (3000, 100, 100, 0, False),
        (1500, 150, 150, 0.7, False),
        (1500, 60, 12, 0, False),
        (300, 10, 10, 0, False),
        (1000, 40, 40, 0, True),
        (1200, 150, 5, 0, False),
    ],
    ("cards500", "fr"): [(500, 10, 10, 0, False), (500, 10, 10, 0, True), (250, 10, 10, 1, False)],
    ("curekart-labelled", "en"): [(599, 28, 28, 0, False), (300, 28, 28, 0, False)],
    ("top-ja", "ja"): [(1500, 10, 10, 0, False), (600, 10, 10, 0, True)],
}
# How each project is played: the error rate, and whether it starts with trusted labels.
PLAYS = ((0, False), (0.1, False), (0.03, True))
ROUNDS = 26
ROWS_PER_SNAPSHOT = 150
# The pull of every weight towards zero, on standardised signs.
PENALTY = 3e-4


@dataclass
class Choices:
    """Cases that each have a few options, of which at least one is right."""

    names: list[tuple[str, str]]  # the model and the sign of each column
    signs: np.ndarray  # case, option, column
    votes: np.ndarray  # case, option: the log-odds that answers add
    right: np.ndarray  # case, option
    weight: np.ndarray  # case


def projects(folder: Path, without: list[str]) -> Iterator[tuple[str, Space, np.ndarray]]:
    for (name, language), recipes in RECIPES.items():
        if name in without:
            continue
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            records = list(csv.DictReader(file))
        texts = [record["text"] for record in records]
        truth = np.unique([record["intent"] for record in records], return_inverse=True)[1]
        embeddings = Encoder(language=language).encode(texts)
        tree = linkage(unit(members(truth, truth.max() + 1) @ embeddings), "ward")
        for seed, (size, kept, broad, skew, words_only) in enumerate(recipes):
            rng = np.random.default_rng(100 + seed)
            rank = rng.permutation(truth.max() + 1)[truth]
            chance = (rank < kept) / (1.0 + rank) ** skew
            rows = rng.choice(len(texts), min(size, np.count_nonzero(chance)), replace=False, p=chance / chance.sum())
            intents = fcluster(tree, broad, "maxclust")[truth[rows]] if broad < kept else truth[rows]
            chosen = [texts[row] for row in rows]
            yield name, Space.build(chosen, language, embeddings=embeddings[rows], words_only=words_only), intents


def play(
    space: Space, truth: np.ndarray, error_rate: float, trusted: bool, rng: np.random.Generator
) -> Iterator[dict[str, Choices]]:
    """What the engine saw and what was true, every other round, up to about one answer a row."""
    covered = rng.random(truth.max() + 1) < rng.choice([0.4, 0.7, 1])
    given = np.flatnonzero(trusted & covered[truth] & (rng.random(len(truth)) < rng.choice([0.05, 0.2, 0.5, 0.8])))
    loop = InteractiveClustering.from_space(space)
    loop.update(Evidence(intents={row: str(truth[row]) for row in given.tolist()}))
    rows = len(truth) - len(given)
    curve, seen = [], []
    for turn, batch in enumerate(np.geomspace(1, 10, ROUNDS)[: ROUNDS // (1 + trusted)] * rows / 115):
        table = contingency_matrix(truth, loop.labels())
        curve.append((len(loop.evidence.answers), (table[linear_sum_assignment(-table)].sum() - len(given)) / rows))
        if turn % 2 == 0 and loop.links:
            gain = gain_signs(loop.links, loop.worth())
            seen.append((*curve[-1], observe(loop.links, truth, rng), accuracy_signs(loop.links), gain))
        for i, j in loop.next_pairs(max(2, round(batch))):
            loop.answer(i, j, (truth[i] == truth[j]) != (rng.random() < error_rate))
    for answers, accuracy, choices, signs, gain in seen:
        corrected = (np.interp(answers + 100, *np.transpose(curve)) - accuracy) / (1.001 - accuracy)
        known = (answers + 100 <= curve[-1][0]) * (1 - accuracy)
        yield choices | {
            "accuracy": share("accuracy", signs, accuracy, 1),
            "gain": share("gain", gain, corrected, known),
        }


def share(model: str, signs: odds.Signs, value: float, weight: float) -> Choices:
    """A share to predict, as a yes and a no that weigh accordingly."""
    value = np.clip(value, 0, 1)
    return yes_or_no(model, signs, np.zeros(2), np.array([True, False]), weight * np.array([value, 1 - value]))


def majority(labels: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return (members(labels, labels.max() + 1) @ members(truth, truth.max() + 1).T).toarray().argmax(axis=1)


def yes_or_no(model: str, signs: odds.Signs, votes: np.ndarray, yes: np.ndarray, weight: np.ndarray) -> Choices:
    table = np.stack([np.broadcast_to(sign, len(yes)) for sign in signs.values()], axis=1).astype(np.float32)
    options = np.stack([table, 0 * table], axis=1), np.column_stack([votes, 0 * votes]), np.column_stack([yes, ~yes])
    return Choices([(model, name) for name in signs], *options, weight)


def observe(links: Links, truth: np.ndarray, rng: np.random.Generator) -> dict[str, Choices]:
    clusters, placement, merges = links.clusters, links.placement, links.placement.merges
    root = links.forest.root[links.node[clusters.anchors]]
    # A cluster means what most of its anchors mean; its root breaks a tie.
    ballots = np.concatenate([clusters.anchors, clusters.anchors, links.rows[np.unique(root)]])
    meaning = majority(clusters.anchored[ballots], truth[ballots])

    rows = rng.permutation(np.flatnonzero(clusters.anchored < 0))[:ROWS_PER_SNAPSHOT]
    near, elsewhere = placement.signs()
    table = np.zeros((len(rows), 7, len(near) + len(elsewhere)), np.float32)
    votes, right = np.full((len(rows), 7), -50.0), np.zeros((len(rows), 7), dtype=bool)
    width = clusters.candidates.shape[1]
    for column, sign in enumerate(near.values()):
        table[:, :width, column] = np.asarray(sign)[rows]
    for column, sign in enumerate(elsewhere.values(), len(near)):
        table[:, -1, column] = np.broadcast_to(sign, len(truth))[rows]
    votes[:, :width], votes[:, -1] = placement.votes[rows], 0
    right[:, :width] = meaning[clusters.candidates[rows]] == truth[rows, None]
    right[:, -1] = ~right.any(axis=1)
    names = [("row", name) for name in near] + [("elsewhere", name) for name in elsewhere]

    stake = 1 + 20 * clusters.sizes / len(truth)
    same = meaning[merges.small] == meaning[merges.large]
    larger = np.bincount(merges.small, same, clusters.count) > 0
    rank = np.lexsort((clusters.sizes, clusters.trusted))[::-1]
    own = np.isin(np.arange(clusters.count), rank[np.unique(meaning[rank], return_index=True)[1]])
    fate = merges.fate_signs()
    columns = np.stack([np.broadcast_to(sign, len(own)) for sign in fate.values()], axis=1)
    fates = Choices(
        [(model, name) for model in ("astray", "own") for name in fate],
        np.stack([np.kron(option, columns) for option in ([0, 0], [1, 0], [0, 1])], axis=1).astype(np.float32),
        np.outer(logit(merges.found), [1, 0, 0]),
        np.column_stack([larger, ~larger & ~own, own]),
        stake / len(own) ** 0.5 * (merges.found > 1e-9),
    )
    above = links.forest.parent[links.branches]
    sound = truth[links.rows[links.branches]] == truth[links.rows[above]]
    return {
        "row": Choices(names, table, votes, right, np.ones(len(rows))),
        "merge": yes_or_no("merge", merges.signs(), merges.votes, same, stake[merges.small] / (len(same) + 1) ** 0.5),
        "fate": fates,
        "link": yes_or_no("link", links.signs(), links.hold, sound, (1 + links.stake / 4) / (len(sound) + 20) ** 0.5),
    }


def fit(batches: list[Choices]) -> dict[str, dict[str, float]]:
    """Conditional logistic regression: make the right options as likely as can be."""
    signs, votes, right, weight = (
        np.concatenate([getattr(batch, name) for batch in batches]) for name in ("signs", "votes", "right", "weight")
    )
    weight, flat = weight / weight.sum(), signs.reshape(-1, signs.shape[2])
    scale = np.array([max(column[column != 0].std(), column.std()) if column.any() else 1 for column in flat.T])
    scale[scale < 1e-4] = 1  # a constant
    # Whitening makes the search converge in a few dozen steps.
    values, directions = np.linalg.eigh((flat / scale).T.astype(float) @ (flat / scale) / len(flat))
    basis = directions / np.sqrt(values + 10 * PENALTY)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        standard = basis @ point
        scores = (flat @ (standard / scale).astype(np.float32)).reshape(votes.shape) + votes
        wanted = np.where(right, scores, -np.inf)
        total, hit = logsumexp(scores, axis=1, keepdims=True), logsumexp(wanted, axis=1, keepdims=True)
        error = (np.exp(scores - total) - np.exp(wanted - hit)) * weight[:, None]
        slope = error.ravel().astype(np.float32) @ flat / scale + PENALTY * standard
        return weight @ (total - hit)[:, 0] + PENALTY / 2 * standard @ standard, basis.T @ slope

    best = minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"maxiter": 80, "ftol": 1e-6})
    weights: dict[str, dict[str, float]] = defaultdict(dict)
    for (model, name), value in zip(batches[0].names, basis @ best.x / scale, strict=True):
        weights[model][name] = round(float(value), 3)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds the labelled files")
    parser.add_argument("--passes", type=int, default=3)
    parser.add_argument("--without", nargs="*", default=[], help="files to keep out of the training")
    parser.add_argument("--out", type=Path, default=Path(odds.__file__).with_name("weights.json"))
    args = parser.parse_args()
    if not args.folder.is_dir():
        parser.exit(message=f"Skipped: {args.folder} is not there.\n")
    drawn, rng = list(projects(args.folder, args.without)), np.random.default_rng(0)
    for number in range(args.passes):
        seen = [state for _, space, truth in drawn for how in PLAYS for state in play(space, truth, *how, rng)]
        for model in seen[0]:
            odds.WEIGHTS.update(fit([snapshot[model] for snapshot in seen]))
        args.out.write_text(json.dumps(odds.WEIGHTS, indent=1) + "\n")
        print(f"Pass {number + 1} of {args.passes}: {len(seen)} states")


if __name__ == "__main__":
    main()
