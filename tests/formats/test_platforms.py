"""Each platform's rules are met, and each change for them is listed."""

import io
import json

import pytest

from annotation.formats import Dataset, EntityValue, FormatError, Record, Span, read, write


def exported(format, *records, **more):
    written = write(Dataset(list(records), language="en", **more), format)
    return written.content.decode(), [(change.before, change.after) for change in written.changes]


def test_rasa_invents_no_entity_from_a_log_line():
    texts = ["see [help](x)", "[a]{b}", "cell [1][2] ok"]
    content, changes = exported("rasa", *(Record(text, "log") for text in texts))
    fixed = ["see [help] (x)", "[a] {b}", "cell [1] [2] ok"]
    assert [(record.text, record.spans) for record in read(content.encode()).records] == [(text, []) for text in fixed]
    assert changes == list(zip(texts, fixed, strict=True))


def test_rasa_names_are_quoted_and_have_one_slash_at_most():
    content, changes = exported("rasa", Record("a", "null"), Record("b", "faq/a/b"), Record("c", aside="out_of_scope"))
    assert content.startswith('version: "3.1"\n')
    assert all(f'intent: "{name}"' in content for name in ("null", "faq/a_b", "out_of_scope"))
    assert changes == [("faq/a/b", "faq/a_b")]


def test_a_backslash_never_stands_in_an_all_ascii_rasa_file():
    assert not exported("rasa", Record(r"open C:\users\me", "file"))[0].isascii()


def test_rasa_markup_in_all_its_forms():
    content = b"""nlu:
- intent: no
  examples: |
    - to [NYC](city:New York) # now
    -from [Oslo]{"entity": "city", "role": "start"}
    - [two][{"entity": "count"}, {"entity": "size"}] caf\\u00e9s
    forgot the dash
"""
    dataset = read(content)
    assert [(record.row, record.text, record.intent, record.spans) for record in dataset.records] == [
        (4, "to NYC # now", "no", [Span(3, 6, "city", "New York")]),
        (5, "from Oslo", "no", [Span(5, 9, "city", role="start")]),
        (6, "two cafés", "no", [Span(0, 3, "count"), Span(0, 3, "size")]),
    ]
    assert "line 7" in dataset.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("nlu:\n- intent: a\n  examples: |\n    - [a]{b}\n", "Line 4: the entity markup"),
        ("nlu:\n- intent: a\n  exemples: |\n    - hi\n", "Line 2.*exemples"),
        ("nlu:\n- intent: a\n  examples: |\n    - hi\n  intent: b\n", "Line 5.*twice"),
        ("nlu:\n- intent: a\n  examples: >\n    - hi\n    - ho\n", "Line 3.*run together"),
        ("nlu:\n- intent: a\n\texamples: |\n", "line 3"),
        ('version: "3.1"\nintents:\n- greet\n', "no “nlu” list"),
    ],
)
def test_a_faulty_rasa_file_names_the_line(content, message):
    with pytest.raises(FormatError, match=message):
        read(content.encode())


def test_watson_gets_no_tab_no_space_in_a_name_and_no_repeat():
    texts = ["pay\tnow", "pay  my bill", "Pay my bill", "ask @support or a@b.fr about @card"]
    content, changes = exported("watson", *(Record(text, "pay bill") for text in texts), entities=["card"])
    assert content == "pay now,pay_bill\r\npay  my bill,pay_bill\r\nask support or a@b.fr about @card,pay_bill\r\n"
    assert {("pay bill", "pay_bill"), ("pay\tnow", "pay now"), ("Pay my bill", None)} < set(changes)


def test_two_intents_never_end_up_with_one_name():
    names = ["pay bill", "pay_bill", "pay/bill", "sys-x", "???", "x" * 128 + "1", "x" * 128 + "2"]
    content, _ = exported("watson", *(Record(f"text {number}", name) for number, name in enumerate(names)))
    spelled = [line.split(",")[1] for line in content.splitlines()]
    assert spelled == ["pay_bill_2", "pay_bill", "pay_bill_3", "sys_x", "intent", "x" * 128, "x" * 126 + "_2"]


def test_watsons_entities_file_gives_values_and_no_utterances():
    dataset = read(b"city,Paris,paname,city of light\ncity,Oslo\ncode,zip,/[0-9]{5}/\n")
    assert (dataset.records, dataset.entities) == ([], ["city", "code"])
    assert dataset.values[0] == EntityValue("city", "Paris", ["paname", "city of light"])


def test_rows_without_a_place_are_left_out_and_listed():
    rows = [Record("hi", "greet"), Record("hm"), Record("x", "greet", aside="junk"), Record("y" * 1025, "greet")]
    content, changes = exported("watson", *rows, Record("weather?", aside="out_of_scope"))
    assert content == "hi,greet\r\n"
    assert {before for before, after in changes if after is None} == {"hm", "x", "y" * 1025, "weather?"}


def test_nothing_to_write_is_an_error_and_not_an_empty_file():
    with pytest.raises(FormatError, match="nothing to write"):
        exported("rasa", Record("hm"))


def test_past_a_platforms_limit_the_least_sure_rows_go():
    guesses = [Record(f"guess {n}", "a", origin="prediction", confidence=n / 2000) for n in range(2000)]
    _, changes = exported("dialogflow-cx", *guesses, Record("confirmed", "a", origin="decision"))
    assert changes == [("guess 0", None)]
    with pytest.raises(FormatError, match="intents at most"):
        exported("clu", *(Record(f"text {n}", f"intent{n}") for n in range(501)))


def test_cx_names_an_intent_on_its_first_row_only():
    rows = [Record("to Oslo", "book", [Span(3, 7, "sys.geo-city", role="goal")]), Record("a (b)[c]", "book")]
    content, _ = exported("dialogflow-cx", *rows, Record("weather?", aside="out_of_scope"))
    assert content.splitlines() == [
        "Intent Display Name,Language,Phrase",
        'book,en,"to (Oslo)[@sys.geo-city, goal]"',
        ",,a (b) [c]",
        "Default Negative Intent,en,weather?",
    ]


def test_clu_counts_offsets_in_utf16_and_has_a_none_intent():
    rows = [Record("😀 to Oslo", "trip/book", [Span(5, 9, "city")]), Record("weather?", aside="out_of_scope")]
    assets = json.loads(exported("clu", *rows, values=[EntityValue("city", "Oslo", ["OSL"])])[0])["assets"]
    assert assets["intents"] == [{"category": "trip_book"}, {"category": "None"}]
    assert assets["utterances"][0]["entities"] == [{"category": "city", "offset": 6, "length": 4}]
    assert assets["entities"][0]["list"]["sublists"][0]["synonyms"] == [{"language": "en-us", "values": ["OSL"]}]


def test_luis_spans_include_their_last_position():
    utterance = {"text": "to Oslo", "intent": "None", "entities": [{"entity": "city", "startPos": 3, "endPos": 6}]}
    app = {"luis_schema_version": "7.0.0", "culture": "fr-fr", "intents": [{"name": "None"}], "utterances": [utterance]}
    dataset = read(json.dumps(app).encode())
    assert (dataset.language, dataset.records[0].intent, dataset.records[0].spans) == (
        "fr",
        "None",
        [Span(3, 7, "city")],
    )


def test_fasttext_gets_one_label_a_line():
    assert exported("fasttext", Record("a\n__label__b", "pay bill"))[0] == "__label__pay_bill a label__b\n"


def test_an_archive_of_interactive_clustering_gui_brings_its_answers(zipped):
    def pair(left, right, kind, **more):
        return {"data": {"id_1": left, "id_2": right}, "constraint_type": kind, **more}

    texts = {key: {"text": key, "text_original": key, "is_deleted": key == "d"} for key in "abcd"}
    pairs = [
        pair("a", "b", "MUST_LINK", comment="sure", to_review=True),
        pair("a", "c", "CANNOT_LINK"),
        pair("b", "c", None, to_annotate=False),
        pair("c", "a", None, to_annotate=True),
        pair("a", "d", "MUST_LINK", is_hidden=True),
    ]
    dataset = read(zipped({"texts.json": texts, "constraints.json": dict(enumerate(pairs))}))
    assert [record.aside for record in dataset.records] == [None, None, None, "junk"]
    assert [(one.left, one.right, one.same) for one in dataset.constraints] == [
        (0, 1, True),
        (0, 2, False),
        (1, 2, None),
    ]
    assert (dataset.constraints[0].comment, dataset.constraints[0].flagged) == ("sure", True)


def test_spacy_loads_the_docbin():
    import spacy
    from spacy.tokens import DocBin

    rows = [Record("fly  to\nOslo", "book trip", [Span(8, 12, "city")]), Record("hello", "greet")]
    content = write(Dataset(rows, language="en"), "spacy").content
    first, second = DocBin().from_bytes(content).get_docs(spacy.blank("en").vocab)
    assert (first.text, first.cats) == ("fly  to\nOslo", {"book trip": 1.0, "greet": 0.0})
    assert [(entity.text, entity.label_) for entity in first.ents] == [("Oslo", "city")]
    assert second.cats == {"book trip": 0.0, "greet": 1.0}


def test_pyarrow_loads_the_parquet_file():
    import pyarrow.parquet as pq

    content = write(Dataset([Record("NA", "007", origin="prediction", confidence=0.5)]), "parquet").content
    assert pq.read_table(io.BytesIO(content)).to_pylist() == [
        {"text": "NA", "intent": "007", "origin": "prediction", "confidence": 0.5, "aside": None, "spans": []}
    ]
