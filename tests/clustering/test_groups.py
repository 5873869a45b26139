import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from clustering.evidence import Answer, Conflict, Evidence
from clustering.groups import find_groups

ROWS = 9
row = st.integers(0, ROWS - 1)
answers = st.builds(Answer, row, row, st.sampled_from([True, True, False, None]), st.sampled_from("ab"))
evidences = st.builds(
    Evidence,
    st.lists(answers.filter(lambda answer: answer.i != answer.j), max_size=25),
    st.dictionaries(row, st.sampled_from("xyz"), max_size=5),
    st.sets(row, max_size=2),
)


def closure(said, intents):
    """The groups that answers and labels imply, by brute force; None if they contradict each other."""
    group = list(range(ROWS))
    links = [(a.i, a.j) for a in said if a.same] + [
        (i, j) for i in intents for j in intents if intents[i] == intents[j]
    ]
    for i, j in links:
        low, high = sorted((group[i], group[j]))
        group = [low if g == high else g for g in group]
    cuts = [(a.i, a.j) for a in said if not a.same]
    cuts += [(i, j) for i in intents for j in intents if intents[i] != intents[j]]
    return None if any(group[i] == group[j] for i, j in cuts) else group


@settings(max_examples=400, derandomize=True, deadline=None)
@given(evidences)
def test_only_answers_that_cannot_stand_are_set_aside(evidence):
    groups = find_groups(evidence, ROWS, lambda i, j: (i * j % 7) / 6)
    intents = {row: intent for row, intent in evidence.intents.items() if row not in evidence.aside}
    rejected = {conflict.answer for conflict in groups.conflicts}
    honoured = {
        position: answer
        for position, answer in enumerate(evidence.answers)
        if answer.same is not None and position not in rejected and not {answer.i, answer.j} & evidence.aside
    }
    assert groups.of.tolist() == closure(honoured.values(), intents)
    assert groups.apart == {tuple(sorted(groups.of[[a.i, a.j]])) for a in honoured.values() if not a.same}
    assert groups.intents == {groups.of[row]: intent for row, intent in intents.items()}
    for conflict in groups.conflicts:
        chain = [honoured[position] for position in conflict.chain]
        cited = {row: intent for row, intent in intents.items() if intent in conflict.intents}
        assert closure([*chain, evidence.answers[conflict.answer]], cited) is None


def test_the_less_plausible_of_two_contradicting_answers_is_set_aside():
    evidence = Evidence([Answer(0, 1, True), Answer(1, 2, True), Answer(0, 2, False)])
    alike = find_groups(evidence, 3, lambda i, j: np.full(len(i), 0.9))
    assert alike.conflicts == [Conflict(2, (0, 1))]
    row_2_is_odd = find_groups(evidence, 3, lambda i, j: np.where(j == 2, 0.1, 0.9))
    assert row_2_is_odd.conflicts == [Conflict(1, (0, 2))]


def test_two_experts_outvote_one_however_alike_the_rows_look():
    evidence = Evidence([Answer(0, 1, True, "a"), Answer(0, 1, False, "b"), Answer(0, 1, False, "c")])
    assert [c.answer for c in find_groups(evidence, 2, lambda i, j: np.ones(len(i))).conflicts] == [0]


def test_one_wrong_link_between_two_chains_gives_way_to_two_answers():
    chains = [Answer(i, i + 1, True) for i in range(7)]
    evidence = Evidence([*chains, Answer(0, 4, False), Answer(3, 7, False)])
    groups = find_groups(evidence, 8, lambda i, j: np.where(j - i == 1, np.where(i == 3, 1.0, 0.6), 0.5))
    assert groups.of.tolist() == [0, 0, 0, 0, 4, 4, 4, 4]


def test_answers_against_trusted_labels_name_the_intents():
    evidence = Evidence([Answer(0, 1, False), Answer(1, 2, True)], {0: "pay", 1: "pay", 2: "lost"})
    assert find_groups(evidence, 3).conflicts == [Conflict(0, (), ("pay",)), Conflict(1, (), ("pay", "lost"))]


def test_a_careless_expert_is_found_out_and_loses_a_tie():
    said = []
    for i in range(0, 40, 2):
        said += [Answer(i, i + 1, True, "a"), Answer(i, i + 1, True, "b"), Answer(i, i + 1, i % 3 > 0, "careless")]
    said += [Answer(40, 41, True, "careless"), Answer(40, 41, False, "a")]
    groups = find_groups(Evidence(said), 42, lambda i, j: np.full(len(i), 0.7))
    assert groups.error_rates["careless"] > 0.2 > 0.08 > groups.error_rates["a"]
    assert groups.of[40] != groups.of[41]


def test_a_chain_passes_through_the_trusted_intent_that_closes_it():
    evidence = Evidence([Answer(0, 1, True), Answer(2, 3, True), Answer(0, 3, False)], {1: "pay", 2: "pay"})
    groups = find_groups(evidence, 4, lambda i, j: np.ones(len(i)))
    assert groups.conflicts == [Conflict(2, (0, 1), ("pay",))]
