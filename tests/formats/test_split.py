from collections import Counter

from annotation.formats import Dataset, Record, text_key
from annotation.formats.split import split


def test_each_intent_gives_its_share_and_keeps_something_to_train_on():
    sizes = {"large": 100, "small": 10, "single": 1, None: 20}
    dataset = Dataset([Record(f"{intent} {n}", intent) for intent, size in sizes.items() for n in range(size)])
    train, test = split(dataset, 0.2)
    assert Counter(record.intent for record in test.records) == {"large": 20, "small": 2}
    assert len(train.records) == 109
    assert split(dataset, 0.2)[1] == test != split(dataset, 0.2, seed=1)[1]


def test_small_intents_add_up_to_the_share():
    dataset = Dataset([Record(f"{intent} {n}", str(intent)) for intent in range(50) for n in range(2)])
    assert len(split(dataset, 0.2)[1].records) == 20


def test_repeats_stay_on_one_side():
    dataset = Dataset([Record(form.format(n), "a") for form in ("text {}", "TEXT  {}") for n in range(50)])
    train, test = ({text_key(record.text) for record in side.records} for side in split(dataset, 0.3))
    assert (len(test), train & test) == (15, set())
