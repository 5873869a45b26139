"""The paper's grid beside its Tables 2 to 4, as Markdown, and its plot with a fresh run of the default engine.

uv run intentloom simulate cards500.csv --grid --csv grid.csv
uv run python benchmarks/published_grid.py cards500.csv grid.csv docs/images/published-grid.png
"""

import argparse

import pandas as pd

from clustering.simulation.effects import effects
from clustering.simulation.plot import draw
from clustering.simulation.runs import DEFAULT_ENGINE, Plan, simulate
from clustering.simulation.summary import THRESHOLDS, by_run, by_setting

BATCH = 50
# Schild et al. 2022, Tables 2, 3 and 4: mean rounds and Tukey rank for each threshold.
PAPER = {
    "none": [(57.59, 2), (75.24, 2), (90.81, 4)],
    "simple": [(55.95, 1), (73.30, 2), (89.64, 2)],
    "lemmatised": [(57.25, 2), (72.86, 1), (85.89, 1)],
    "filtered": [(65.36, 4), (83.77, 4), (89.55, 2)],
    "tfidf": [(55.00, 1), (71.16, 1), (85.50, 1)],
    "spacy": [(63.08, 2), (81.43, 2), (92.46, 2)],
    "random": [(61.07, 3), (71.95, 3), (72.80, 2)],
    "random-in-same": [(44.93, 2), (56.38, 2), (57.23, 1)],
    "closest-in-different": [(29.27, 1), (50.29, 1), (98.38, 3)],
    "farthest-in-same": [(101.88, 4), (126.55, 4), (127.50, 4)],
    "kmeans": [(46.55, 3), (62.23, 1), (64.99, 1)],
    "single": [(45.27, 1), (75.44, 3), (132.75, 6)],
    "complete": [(66.90, 5), (81.46, 4), (82.49, 3)],
    "average": [(44.89, 1), (65.13, 2), (78.54, 2)],
    "ward": [(65.79, 4), (80.44, 4), (81.31, 3)],
    "spectral": [(84.83, 6), (93.06, 6), (93.78, 5)],
}
PAPER_MEANS = [59.04, 76.29, 88.98]
# Its best settings for each threshold, and the answers that they needed.
PAPER_BEST = [
    (["simple tfidf closest-in-different average", "simple tfidf closest-in-different single"], 650),
    (["lemmatised tfidf closest-in-different kmeans"], 1730),
    (["lemmatised tfidf random-in-same kmeans"], 1630),
]


def line(*cells):
    print("|", " | ".join(cells), "|")


def print_means(runs):
    found = effects(runs)
    ours = {
        (effect.threshold, level): (mean / BATCH, (effect.ranks or {}).get(level))
        for effect in found
        for level, mean in effect.means.items()
    }
    for level, theirs in PAPER.items():
        pairs = [pair for name, paper in zip(THRESHOLDS, theirs, strict=True) for pair in (ours[name, level], paper)]
        line(f"`{level}`", *(f"{mean:.1f} ({rank})" if rank else f"{mean:.1f}" for mean, rank in pairs))
    means = zip(runs[list(THRESHOLDS)].mean() / BATCH, PAPER_MEANS, strict=True)
    line("All settings", *(f"{mean:.1f}" for pair in means for mean in pair))
    for effect in found:
        if effect.ranks:
            print(f"{effect.threshold}, {effect.factor}: eta squared {effect.eta_squared:.3f}, p {effect.p_value:.1g}")


def print_best(runs):
    settings = by_setting(runs).set_index("setting")
    for (name, title), (theirs, answers) in zip(THRESHOLDS.items(), PAPER_BEST, strict=True):
        needed = settings[name].drop(DEFAULT_ENGINE)
        figures = answers, needed[theirs].mean(), needed.min(), settings[name][DEFAULT_ENGINE]
        paper, here, best, default = (f"{figure:,.0f}" for figure in figures)
        line(title, " or ".join(f"`{s}`" for s in theirs), paper, here, f"`{needed.idxmin()}`", best, default)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", help="the paper's data set, as CSV with the columns text and intent")
    parser.add_argument("grid", help="the CSV that the grid wrote")
    parser.add_argument("plot", help="the image to write")
    args = parser.parse_args()
    data, grid = pd.read_csv(args.file), pd.read_csv(args.grid)
    # A grid that was interrupted may end with part of a repeat.
    grid = grid[grid.groupby("repeat").settled.transform("sum") == grid.setting.nunique()]
    print(f"Repeats: {grid.repeat.nunique()}. Rounds: {len(grid):,}.")
    print_means(by_run(grid))
    default = simulate(data.text.tolist(), data.intent.tolist(), [None], Plan("fr", repeats=grid.repeat.nunique()))
    rounds = pd.concat([*default, grid], ignore_index=True)
    print_best(by_run(rounds))
    draw(rounds).savefig(args.plot)
