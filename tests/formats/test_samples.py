"""Real exports give their known counts."""

import json
from collections import Counter

from annotation.formats import patch, read, text_key


def test_every_sample_gives_the_counts_in_its_index(shared):
    for sample in json.loads((shared / "samples/index.json").read_text())["files"]:
        dataset = read((shared / "samples" / sample["file"]).read_bytes())
        pairs = {(record.text, record.intent) for record in dataset.records}
        intents_per_text = Counter(text for text, _ in pairs)
        expected = sample["expected"]
        example = expected.pop("example")
        assert not dataset.doubts
        assert not example or (example["text"], example["intent"]) in pairs
        assert expected == {
            "intents": len(dataset.intents),
            "intents_with_utterances": len({intent for _, intent in pairs}),
            "utterances": len(dataset.records),
            "distinct_utterances": len(intents_per_text),
            "distinct_text_intent_pairs": len(pairs),
            "distinct_ignoring_case_and_spacing": len(set(map(text_key, intents_per_text))),
            "texts_under_several_intents": sum(count > 1 for count in intents_per_text.values()),
            "entities": len(dataset.entities),
            "entity_spans": sum(len(record.spans) for record in dataset.records),
        }, sample["file"]


def test_a_real_bot_patched_with_its_own_examples_is_the_same(shared):
    patterns = ["rasa-yaml/*", "watson-json/*", "dialogflow-es/*", "clu-luis/clu*", "lex-v2/*"]
    paths = [path for pattern in patterns for path in (shared / "samples").glob(pattern)]
    assert len(paths) == 8
    for path in paths:
        dataset = read(path.read_bytes())
        written = patch(path.read_bytes(), dataset)
        assert (read(written.content), written.changes) == (dataset, []), path.name


def test_the_clustering_archive_gives_its_answers(shared):
    dataset = read((shared / "samples/interactive-clustering-gui/archive.zip").read_bytes())
    assert Counter(record.aside for record in dataset.records) == {None: 39, "junk": 1}
    assert Counter(constraint.same for constraint in dataset.constraints) == {True: 11, False: 7, None: 1}


def test_the_bank_card_workbooks_need_no_options(shared):
    labelled, unlabelled = (read((shared / f"data/cards500{end}.xlsx").read_bytes()) for end in ("", "-unlabelled"))
    assert (len(labelled.records), len(labelled.intents), labelled.doubts) == (500, 10, {})
    assert (len(unlabelled.records), unlabelled.intents, unlabelled.doubts) == (500, [], {})
