"""The simulated expert, the measures and the statistics."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel
from sklearn.metrics import homogeneity_completeness_v_measure
from statsmodels.stats.anova import AnovaRM

from clustering.published import Method, PublishedClustering
from clustering.published.method import FACTORS
from clustering.simulation.effects import effects
from clustering.simulation.expert import play
from clustering.simulation.measures import Quality, classifier_accuracy, quality
from clustering.simulation.summary import THRESHOLDS, by_run, by_setting, curve


@pytest.mark.parametrize("intents, clusters", [(1, 1), (1, 4), (4, 1), (3, 7), (9, 2)])
def test_the_measures_agree_with_scikit_learn(intents, clusters):
    rng = np.random.default_rng(0)
    truth, labels = rng.integers(intents, size=50), rng.integers(clusters, size=50)
    assert quality(truth, labels)[:3] == pytest.approx(homogeneity_completeness_v_measure(truth, labels), abs=1e-9)
    assert quality(truth, truth.max() - truth) == (1, 1, 1, 1, intents)


def test_accuracy_names_each_intent_once():
    assert quality(np.array([0, 0, 0, 0, 1]), np.array([0, 0, 3, 3, 1]))[3:] == (0.6, 3)


def test_a_classifier_learns_consistent_labels_only():
    labels = np.arange(90) % 3
    vectors = np.eye(3)[labels]
    assert classifier_accuracy(vectors, labels) == 1
    assert classifier_accuracy(vectors, np.random.default_rng(0).permutation(labels)) < 0.6
    assert classifier_accuracy(vectors, (np.arange(90) == 0).astype(int)) == 89 / 90


def test_the_expert_errs_at_the_given_rate_and_stops_at_the_budget():
    truth = np.arange(300) % 5
    loop = PublishedClustering([""] * 300, Method(sampling="random", clusters=5), vectors=np.eye(5)[truth])
    rounds = list(play(loop, truth, batch=50, error_rate=0.2, answers=420))
    assert [result.answers for result in rounds] == [*range(0, 401, 50), 420]
    wrong = sum((truth[i] == truth[j]) != same for i, j, same, _ in loop.evidence.answers)
    assert 60 < rounds[-1].wrong == wrong < 110
    assert not rounds[-1].settled


def one_run(repeat, v_measures, settled):
    table = pd.DataFrame(dict.fromkeys(Quality._fields, v_measures))
    table = table.assign(setting="s", repeat=repeat, answers=table.index * 50, seconds=0.1, **dict.fromkeys(FACTORS))
    return table.assign(settled=settled & (table.index == len(table) - 1))


def test_thresholds_count_from_the_first_time_and_have_no_mean_if_a_run_falls_short():
    rounds = pd.concat([one_run(0, [0.1, 0.8, 0.7, 1, 1], True), one_run(1, [0.3, 0.5, 0.9], False)], ignore_index=True)
    runs = by_run(rounds)
    assert runs.loc[0, list(THRESHOLDS)].tolist() == [50, 150, 200]
    (setting,) = by_setting(runs).itertuples()
    assert setting.answers_to_v80 == 75
    assert np.isnan(setting.answers_to_v100) and setting.answers_to_v100_met == 1
    assert curve(rounds, [0, 70, 999]).v_measure.tolist() == pytest.approx([0.2, 0.65, 0.95])


def grid(noise=10, repeats=5):
    """Ward costs more than the other two clusterings, which cost the same."""
    runs = pd.DataFrame(
        product(["simple"], ["tfidf"], ["random", "random-in-same"], ["ward", "kmeans", "single"], range(repeats)),
        columns=[*FACTORS, "repeat"],
    )
    needed = 500 + 200 * (runs.clustering == "ward") + 9 * (runs.sampling == "random") + 300 * runs.repeat
    return runs.assign(**dict.fromkeys(THRESHOLDS, needed + np.random.default_rng(0).normal(0, noise, len(runs))))


def test_effects_match_the_full_anova_and_rank_only_real_differences():
    runs = grid()
    sampling, clustering = effects(runs)[:2]
    full = AnovaRM(runs, "answers_to_v80", "repeat", ["sampling", "clustering"]).fit().anova_table
    assert [sampling.p_value, clustering.p_value] == pytest.approx(full["Pr > F"].iloc[:2].tolist())
    assert clustering.ranks == {"kmeans": 1, "single": 1, "ward": 3}
    t = ttest_rel(*runs.pivot_table("answers_to_v80", "sampling", "repeat").to_numpy()).statistic
    assert sampling.eta_squared == pytest.approx(t**2 / (t**2 + 4))


@pytest.mark.parametrize("runs", [grid(repeats=1), grid(noise=0), grid().assign(answers_to_v80=[np.nan] + [1] * 29)])
def test_no_test_is_reported_without_the_data_for_it(runs):
    effect = effects(runs)[0]
    assert effect.means.keys() == {"random", "random-in-same"}
    assert effect.ranks is effect.p_value is None
