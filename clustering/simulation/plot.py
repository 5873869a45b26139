"""The paper's Figures 1 and 3."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .runs import DEFAULT_ENGINE
from .summary import THRESHOLDS, by_run, by_setting, classifier_curve, curve

# A larger grid is drawn as its mean and its best setting for each threshold.
MOST_CURVES = 6
# The axis ends once every setting that is drawn has come this near to its final v-measure, with some room to spare.
NEARLY_FINAL, ROOM = 0.002, 1.5


def draw(rounds: pd.DataFrame) -> Figure:
    """V-measure against answers and, if it was measured, the classifier's accuracy against v-measure."""
    panels = 2 if "classifier_accuracy" in rounds else 1
    figure = Figure(figsize=(9, 5 * panels), dpi=120, layout="constrained")
    axes = figure.subplots(panels, squeeze=False)[:, 0]
    shown = _chosen(rounds)
    answers = np.unique(np.linspace(0, _last_answer(rounds, shown), 600).astype(int))
    for label, part in shown.items():
        style: dict = {"color": "black", "linewidth": 2.4, "zorder": 3} if label == DEFAULT_ENGINE else {}
        if part.setting.nunique() > 1:
            style = {"color": "grey", "linestyle": "--"}
        axes[0].plot(answers, curve(part, answers).v_measure, label=label, drawstyle="steps-post", **style)
        if panels == 2:
            points = classifier_curve(part)
            axes[1].plot(points.v_measure, points.classifier_accuracy, marker="o", **style)
    axes[0].set(xlabel="Answers", ylabel="V-measure", ylim=(0, 1.02))
    axes[0].legend(loc="lower right", fontsize="small")
    if panels == 2:
        axes[1].set(xlabel="V-measure", ylabel="Cross-validated accuracy of a linear SVM")
        axes[1].xaxis.set_major_formatter(PercentFormatter(1))
    for panel in axes:
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        panel.grid(alpha=0.3)
        panel.spines[["top", "right"]].set_visible(False)
    return figure


def _chosen(rounds: pd.DataFrame) -> dict[str, pd.DataFrame]:
    parts = {str(name): part for name, part in rounds.groupby("setting", sort=False)}
    if len(parts) <= MOST_CURVES:
        return parts
    published = rounds[rounds.setting != DEFAULT_ENGINE]
    settings = by_setting(by_run(published)).set_index("setting")
    wins: dict[str, list[str]] = {}
    for threshold, title in THRESHOLDS.items():
        if settings[threshold].notna().any():
            wins.setdefault(settings[threshold].idxmin(), []).append(title.lower())
    wins = wins or {settings.index[0]: ["final v-measure"]}
    shown = {DEFAULT_ENGINE: parts[DEFAULT_ENGINE]} if DEFAULT_ENGINE in parts else {}
    shown |= {f"{name} (best for {', '.join(titles)})": parts[name] for name, titles in wins.items()}
    return shown | {f"mean of {len(settings)} published settings": published}


def _last_answer(rounds: pd.DataFrame, shown: dict[str, pd.DataFrame]) -> float:
    last = 1
    for part in shown.values():
        if part.setting.nunique() == 1:
            mean = curve(part, np.unique(part.answers))
            moving = mean.answers[(mean.v_measure - mean.v_measure.iloc[-1]).abs() > NEARLY_FINAL]
            last = max(last, mean.answers[len(moving) and moving.index[-1] + 1])
    return min(last * ROOM, rounds.answers.max())
