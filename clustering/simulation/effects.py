"""The effect of each factor of a grid, as in the paper's Tables 2 to 4."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multicomp import tukeyhsd

from clustering.published.method import FACTORS

from .summary import THRESHOLDS


@dataclass(frozen=True)
class Effect:
    """One factor's effect on the answers needed for one threshold.

    The tests need two repeats that differ, and every run to have met the threshold; otherwise they are None.
    """

    threshold: str
    factor: str
    means: dict[str, float | None]  # by level, best first; None where a run fell short
    ranks: dict[str, int] | None = None  # 1 + the levels that Tukey's HSD finds better, at 5%
    eta_squared: float | None = None  # partial
    p_value: float | None = None


def effects(runs: pd.DataFrame) -> list[Effect]:
    """For each threshold, every factor that has more than one level. `runs` comes from `summary.by_run`."""
    varied = [factor for factor in FACTORS if runs[factor].nunique() > 1]
    return [_effect(runs, threshold, factor) for threshold in THRESHOLDS for factor in varied]


def _effect(runs: pd.DataFrame, threshold: str, factor: str) -> Effect:
    """A repeated-measures ANOVA whose subjects are the repeats.

    In a full grid, a main effect and its error depend only on each repeat's mean at each level.
    """
    cells = runs.groupby([factor, "repeat"])[threshold].mean(skipna=False)
    table = cells.unstack()
    means = table.mean(axis=1, skipna=False).sort_values()
    residuals = table.sub(means, axis=0).sub(table.mean() - means.mean(), axis=1).to_numpy()
    if means.isna().any() or np.allclose(residuals, 0):
        return Effect(threshold, factor, {level: None if np.isnan(mean) else mean for level, mean in means.items()})
    f, between, within, p = AnovaRM(cells.reset_index(), threshold, "repeat", [factor]).fit().anova_table.iloc[0]
    (_, worse), differ, *_ = tukeyhsd(means.to_numpy(), table.shape[1], (residuals**2).sum() / within, df=within)
    ranks = 1 + np.bincount(worse[differ], minlength=len(means))
    return Effect(
        threshold,
        factor,
        means.to_dict(),
        ranks=dict(zip(means.index, ranks.tolist(), strict=True)),
        eta_squared=float(f * between / (f * between + within)),
        p_value=float(p),
    )
