"""From one line per round to the figures that are reported."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from clustering.published.method import FACTORS

from .measures import Quality

RUN = ["setting", "repeat"]
# The paper's partial, sufficient and complete annotation.
THRESHOLDS = {
    "answers_to_v80": "80% v-measure",
    "answers_to_v100": "100% v-measure",
    "answers_to_settled": "Nothing left to ask",
}
CLASSIFIER_BANDS = 10


def by_run(rounds: pd.DataFrame) -> pd.DataFrame:
    """Each run's last round, its median seconds, and the answers after which it first met each threshold, if it did."""
    met = dict(zip(THRESHOLDS, (rounds.v_measure >= 0.8, rounds.v_measure >= 1, rounds.settled), strict=True))
    grouped = rounds.assign(**{name: rounds.answers.where(mask) for name, mask in met.items()}).groupby(RUN, sort=False)
    last = grouped[[*FACTORS, "answers", *Quality._fields]].last()
    return last.join([grouped[list(THRESHOLDS)].min(), grouped.seconds.median()]).reset_index()


def by_setting(runs: pd.DataFrame) -> pd.DataFrame:
    """Means over the repeats, best first. A threshold has no mean unless every repeat met it; `*_met` counts those."""
    grouped = runs.groupby("setting", sort=False)
    table = grouped[[*THRESHOLDS, "answers", *Quality._fields, "seconds"]].mean(skipna=False)
    table = table.join(grouped[list(THRESHOLDS)].count().add_suffix("_met"))
    return table.sort_values([*THRESHOLDS, "v_measure"], ascending=[True, True, True, False]).reset_index()


def curve(rounds: pd.DataFrame, answers: Sequence[int] | np.ndarray) -> pd.DataFrame:
    """The mean measures after each number of answers. A run stays as it was until its next round, or after its last."""
    measures = list(Quality._fields)
    total, runs = np.zeros((len(answers), len(measures))), rounds.groupby(RUN)
    for _, run in runs:
        total += run[measures].to_numpy()[np.searchsorted(run.answers, answers, side="right") - 1]
    return pd.DataFrame(total / runs.ngroups, columns=measures, index=pd.Index(answers, name="answers")).reset_index()


def milestones(rounds: pd.DataFrame) -> list[int]:
    """Round numbers of answers at which some run was measured: 0, 10, 20, 50, 100 and so on, and the last."""
    last, measured = int(rounds.answers.max()), np.unique(rounds.answers)
    wanted = [digit * 10**power for power in range(1, len(str(last))) for digit in (1, 2, 5)]
    return sorted({0, last, *measured[np.searchsorted(measured, wanted, side="right") - 1].tolist()})


def classifier_curve(rounds: pd.DataFrame) -> pd.DataFrame:
    """The classifier's mean accuracy for each tenth of v-measure; the true labels have a line to themselves."""
    measured = rounds.dropna(subset="classifier_accuracy")
    bands = np.floor(measured.v_measure * CLASSIFIER_BANDS)
    return measured.groupby(bands)[["v_measure", "classifier_accuracy"]].mean().reset_index(drop=True)
