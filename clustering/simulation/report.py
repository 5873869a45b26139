"""A simulation's results as plain values, and as tables to read."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd
from rich import box
from rich.table import Table

from .measures import Quality
from .summary import THRESHOLDS, by_run, by_setting, classifier_curve, curve, milestones

Report = dict[str, Any]
# A grid shows this many of its best settings for each threshold. JSON and CSV hold them all.
BEST = 3
# Up to this many settings are each shown in full.
MOST_IN_FULL = 3


def report(rounds: pd.DataFrame) -> Report:
    """JSON values: `settings`, best first, and for a grid the `effects`. What was not reached is None."""
    runs, parts = by_run(rounds), rounds.groupby("setting")
    settings = _records(by_setting(runs))
    for setting in settings:
        part = parts.get_group(setting["setting"])
        setting["repeats"] = part.repeat.nunique()
        setting["curve"] = _records(curve(part, milestones(part)))
        if "classifier_accuracy" in part:
            setting["classifier"] = _records(classifier_curve(part))
    if len(settings) == 1:
        return {"settings": settings, "effects": []}
    from .effects import effects  # statsmodels takes seconds to load

    return {"settings": settings, "effects": [asdict(effect) for effect in effects(runs)]}


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(table.to_json(orient="records", double_precision=6))


def tables(results: Report) -> Iterator[Table]:
    settings = results["settings"]
    if len(settings) <= MOST_IN_FULL:
        for setting in settings:
            yield _progress(setting)
            if "classifier" in setting:
                yield _classifier(setting)
        yield _needed("Answers needed", settings)
    else:
        ranked = [sorted((s for s in settings if s[name] is not None), key=lambda s: s[name]) for name in THRESHOLDS]
        best = [setting for ranking in (settings, *ranked) for setting in ranking[:BEST]]
        shown = [setting for setting in settings if setting in best]
        yield _needed(f"Answers needed by the best {len(shown)} of {len(settings)} settings", shown)
        if "classifier" in settings[0]:
            yield _classifier(settings[0])
    for threshold, title in THRESHOLDS.items():
        if found := [effect for effect in results["effects"] if effect["threshold"] == threshold]:
            yield _effects(f"{title}: mean answers by factor", found)


def _table(title: str, words: list[str], figures: list[str]) -> Table:
    table = Table(title=title, title_justify="left", caption_justify="left", box=box.SIMPLE_HEAD)
    for heading in words + figures:
        table.add_column(heading, justify="left" if heading in words else "right", overflow="fold")
    return table


def _progress(setting: Report) -> Table:
    headings = ["Answers", "Homogeneity", "Completeness", "V-measure", "Accuracy", "Intents"]
    table = _table(setting["setting"], [], headings)
    for point in setting["curve"]:
        shares = (f"{point[name]:.1%}" for name in Quality._fields[:-1])
        table.add_row(f"{point['answers']:,}", *shares, f"{round(point['intents'], 1):g}")
    return table


def _classifier(setting: Report) -> Table:
    table = _table(setting["setting"], [], ["V-measure of the labels", "Cross-validated accuracy of a linear SVM"])
    for point in setting["classifier"]:
        table.add_row(f"{point['v_measure']:.1%}", f"{point['classifier_accuracy']:.1%}")
    return table


def _needed(title: str, settings: list[Report]) -> Table:
    table = _table(title, ["Setting"], ["To 80%", "To 100%", "To end", "Accuracy", "Round"])
    table.caption = "To 80% and 100% of v-measure, and until nothing is left to ask; then the last accuracy, and time."
    for setting in settings:
        needed = (_answers(setting[name], setting[f"{name}_met"], setting["repeats"]) for name in THRESHOLDS)
        table.add_row(setting["setting"], *needed, f"{setting['accuracy']:.1%}", f"{setting['seconds'] * 1000:,.0f} ms")
    return table


def _answers(mean: float | None, met: int = 0, repeats: int = 0) -> str:
    if mean is not None:
        return f"{mean:,.0f}"
    return f"{met} of {repeats} runs" if met else "not reached"


def _effects(title: str, found: list[Report]) -> Table:
    table = _table(title, ["Factor", "Level"], ["Answers", "Rank", "η²", "p"])
    for effect in found:
        factor, ranks = effect["factor"], effect["ranks"] or {}
        tests = [f"{effect['eta_squared']:.3f}", f"{effect['p_value']:.2g}"] if ranks else []
        for level, mean in effect["means"].items():
            table.add_row(factor, level, _answers(mean), str(ranks.get(level, "")), *tests)
            factor, tests = "", []
        if not ranks:
            table.caption = "The tests need repeats that differ and all reach the threshold."
    return table
