"""Right labels per answer, and how well the engine knows it, with a simulated expert on public labelled files.

    python -m benchmarks.engine_quality DATA [--seeds 3] [--plot docs/engine-curves.svg]

For each case it prints the mean accuracy at the end; the worst gap between the estimate and the truth from 100
answers on; how often the estimate's range holds the truth; the lowest true accuracy at which people were told that
they can stop; and the share of predictions above 0.8 confidence that are right.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from clustering import InteractiveClustering
from clustering.encoder import Encoder
from clustering.simulation.expert import play
from clustering.simulation.measures import quality

# File, language, answers between refits, error rate, answers in all.
CASES = [
    ("cards500", "fr", 5, 0, 400),
    ("cards500", "fr", 5, 0.1, 1000),
    ("banking77", "en", 25, 0, 3000),
    ("banking77", "en", 25, 0.1, 3000),
    ("banking77-train", "en", 25, 0, 1000),
    ("clinc150", "en", 25, 0, 1000),
    ("curekart-labelled", "en", 5, 0, 600),
    ("top-ja", "ja", 10, 0, 600),
    # The weights were not fitted on these.
    ("cards1000", "fr", 5, 0, 400),
    ("xsid-ja", "ja", 5, 0, 300),
]
POINTS = 20


def run(loop: InteractiveClustering, truth: np.ndarray, batch: int, rate: float, total: int, seed: int) -> np.ndarray:
    """One line per point: answers, accuracy, estimate, low, high, can stop, confident rows, of which right."""
    lines = []
    for result in play(loop, truth, batch, rate, total, seed):
        if result.answers % (total // POINTS) and not result.settled:
            continue
        fit, estimate = loop.fit(), loop.estimate()
        table = np.zeros((fit.labels.max() + 1, truth.max() + 1))
        np.add.at(table, (fit.labels, truth), 1)
        confident = ~fit.placed & (fit.confidence > 0.8)
        right = table.argmax(axis=1)[fit.labels] == truth
        judged = estimate.accuracy, estimate.low, estimate.high, estimate.can_stop
        accuracy = quality(truth, fit.labels).accuracy
        lines.append((result.answers, accuracy, *judged, confident.sum(), right[confident].sum()))
    return np.array(lines)


def summary(runs: list[np.ndarray]) -> str:
    answers, accuracy, estimate, low, high, stop, confident, right = np.concatenate(runs).T
    gap = (estimate - accuracy)[answers >= 100]
    covered = (low <= accuracy) & (accuracy <= high + 0.005)
    return (
        f"accuracy {np.mean([lines[-1, 1] for lines in runs]):.3f}  worst gap {gap[abs(gap).argmax()]:+.3f}"
        f"  in range {covered.mean():.2f}  stop at {min(accuracy[stop > 0], default=np.nan):.3f}"
        f"  confident and right {right.sum() / confident.sum():.3f}"
    )


def draw(curves: dict[str, np.ndarray], path: Path) -> None:
    figure = Figure(figsize=(12, 5), layout="constrained")
    for axes, (title, lines) in zip(figure.subplots(2, 5, sharey=True).flat, curves.items(), strict=True):
        answers, accuracy, estimate, low, high = lines.T[:5]
        axes.fill_between(answers, low, high, color="tab:orange", alpha=0.15, linewidth=0)
        axes.plot(answers, estimate, "--", color="tab:orange", label="estimated, with its range")
        axes.plot(answers, accuracy, label="true")
        axes.set(title=title, ylim=(0.4, 1.01))
    figure.axes[0].legend(frameon=False, loc="lower right", fontsize="small")
    figure.supxlabel("answers")
    figure.supylabel("share of right labels")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds the labelled files")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plot", type=Path, help="where to draw the first seed's curves")
    args = parser.parse_args()
    if not args.folder.is_dir():
        parser.exit(message=f"Skipped: {args.folder} is not there.\n")
    curves = {}
    for name, language, batch, rate, total in CASES:
        with (args.folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            records = list(csv.DictReader(file))
        texts = [record["text"] for record in records]
        truth = np.unique([record["intent"] for record in records], return_inverse=True)[1]
        embeddings, runs = Encoder(language=language).encode(texts), []
        for seed in range(args.seeds):
            rows = np.random.default_rng(seed).permutation(len(texts))
            loop = InteractiveClustering([texts[row] for row in rows], language, seed, embeddings=embeddings[rows])
            runs.append(run(loop, truth[rows], batch, rate, total, seed))
        title = f"{name}, {rate:.0%} wrong" if rate else name
        curves[title] = runs[0]
        print(f"{title:24}{summary(runs)}", flush=True)
    if args.plot:
        draw(curves, args.plot)


if __name__ == "__main__":
    main()
