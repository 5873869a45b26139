"""Tables as people really save and type them."""

import datetime
import gzip
import json
from pathlib import Path

import pytest

from annotation.formats import FormatError, ReadOptions, likely_guesses, likely_out_of_scope, read, text_key

ROWS = [("I lost my card", "lost_card"), ("my card, sadly, is gone", "lost_card"), ("what is my balance?", "balance")]
BODY = 'I lost my card,lost_card\n"my card, sadly, is gone",lost_card\nwhat is my balance?,balance\n'


def pairs(content, name="", **options):
    dataset = read(content.encode() if isinstance(content, str) else content, name, ReadOptions(**options))
    assert not dataset.doubts
    return [(record.text, record.intent) for record in dataset.records]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_gives_the_same_row(encoding):
    assert pairs("café,greet".encode(encoding)) == [("café", "greet")]


@pytest.mark.parametrize(
    "content",
    [
        BODY,
        "text,intent\n" + BODY,
        " TEXT , Intent \r\n" + BODY.replace("\n", "\r\n"),
        "text,intent\r" + BODY.replace("\n", "\r"),
        "Question client,Intention\n" + BODY,
        "Pregunta,Categoría\n" + BODY,
        "Äußerung,Absicht\n" + BODY,
        "文本,意图\n" + BODY,
        "userMessage,intent_name\n" + BODY,
        "Support export, March\n\ntext,intent\n" + BODY,
        "Support export\n\n" + BODY,
        "Exported:,2026-03-01\nBy:,the help desk\n\n" + BODY,
        "# Exported: 2026-03-01\n# Source: chat\n" + BODY,
        "label,text,label_text\n" + "".join(f'{len(intent)},"{text}",{intent}\n' for text, intent in ROWS),
        "Input,Label\ntext,intent\n" + BODY,
        "sep=,\ntext,intent\n" + BODY,
        "```csv\ntext,intent\n" + BODY + "```\n",
        "text,intent\n\n" + BODY + "  \n,\n,\n",
        "text,intent,\n" + BODY.replace("\n", ",\n"),
        "text,intent\n" + BODY.replace("\nwhat", "\ntext,intent\nwhat"),
        "\ufefftext,intent\n" + BODY.replace("\nwhat", "\n\ufefftext,intent\nwhat"),
        "text,intent_id\n" + BODY,
        "| text | intent |\n|:---|---|\n" + "".join(f"| {text} | {intent} |\n" for text, intent in ROWS),
        "".join(f"__label__{intent}\t{text}\n" for text, intent in ROWS),
        "".join(f"{text} __label__{intent}\n" for text, intent in ROWS),
        BODY.replace(",lost", ", lost").replace(",bal", ", bal"),
        "text;label\n" + "".join(f"{text};{intent}\n" for text, intent in ROWS),
        *("".join(f"{text}{sign}{intent}\n" for text, intent in ROWS) for sign in ";\t|"),
        "".join(f"{intent}\t{text}\n" for text, intent in ROWS),
        "message id,intent,message\n" + "".join(f'{n},{intent},"{text}"\n' for n, (text, intent) in enumerate(ROWS)),
    ],
)
def test_a_table_gives_the_same_rows_however_it_was_saved(content):
    assert pairs(content) == ROWS
    first = read(content.encode())
    assert read(content.encode(), options=first.options).records == first.records


def test_plain_text_is_never_taken_for_utf7():
    assert pairs("tarif +AppleTV+ ok") == [("tarif +AppleTV+ ok", None)]


def test_a_comma_in_a_semicolon_file_is_part_of_the_text():
    assert pairs("text;label\nhello, you;greet") == [("hello, you", "greet")]


@pytest.mark.parametrize("name", ["log.txt", "log.csv", ""])
@pytest.mark.parametrize(
    "lines",
    [
        ["hello, I lost my card", "where is my order", "yes, please, now"],
        ["Hello, I lost my card", "Hello, where is my order", "Hi, can you help"],
        ["yes, please", "no, thanks", "ok, fine"],
        ["hello, you"],
        ["the date, please", "my balance, please", "a taxi, please", "hi, how are you", "well, no, thanks"],
        ['play the song that goes, "la la'],
        ["I was charged 1,000 euros", "send 2,500 to my sister"],
        ["I have a question", "send a message", "question", "my card is lost"],
        ['"Pending" is what it says', "what now?", 'a 5" screen'],
        ["[12:01] where is my order", "[12:02] hello?"],
        ["hi,where is my order", "cancel it", "thanks", "refund please", "bye"],
        ["thanks ;)", "it broke; help", "hello"],
    ],
)
def test_one_message_per_line_keeps_whole_lines(lines, name):
    assert pairs("\n".join(lines), name) == [(line, None) for line in lines]


def test_a_single_column_may_have_a_header_and_quotes():
    assert pairs('Message\n"hello, you"\nbye\n') == [("hello, you", None), ("bye", None)]
    assert pairs("Message\nhello, you\nbye\n") == [("hello, you", None), ("bye", None)]


def test_an_example_that_reads_like_a_header_is_kept():
    assert pairs("message,send_sms\ntext my sister,send_sms\nhello,greet\n")[0] == ("message", "send_sms")


def test_an_intent_called_text_is_not_a_header():
    assert pairs("send a note to my sister,text\nwhat time is it,time\n")[0] == ("send a note to my sister", "text")


@pytest.mark.parametrize("row", [("👍", "thumbs_up"), ("北880の最新の交通状況をください", "GET INFO TRAFFIC")])
def test_a_text_is_told_from_an_intent_of_more_words(row):
    assert pairs(",".join(row)) == pairs(",".join(reversed(row))) == [row]


def test_only_the_word_entities_in_a_name_makes_a_file_of_entities():
    assert pairs("hello,greet\nthanks,thank\n", "identity.csv") == [("hello", "greet"), ("thanks", "thank")]
    assert read(b"city,Oslo\ncity,Paris\n", "myEntities.csv").entities == ["city"]


def test_a_quoted_cell_of_two_lines_is_one_utterance():
    assert pairs('text,intent\n"first\nsecond",greet\n') == [("first\nsecond", "greet")]


def test_a_tsv_need_not_quote_its_quotes():
    assert pairs('text\tintent\n"Pending" it says\tstatus\n') == [('"Pending" it says', "status")]


def test_values_stay_the_strings_they_are():
    rows = [("NA", "None"), ("null", "007"), ("a", "7"), ("b", "yes")]
    assert pairs("text,intent\n" + "\n".join(map(",".join, rows))) == rows


def test_numbers_are_intents_after_the_text_and_row_numbers_before_it():
    assert pairs("hello,007\nbye,7\n") == [("hello", "007"), ("bye", "7")]
    assert pairs("0,hello\n1,bye\n") == [("hello", None), ("bye", None)]


def test_other_columns_come_along_with_their_row_numbers():
    (record,) = read(b"date,text,channel,\n\n2026-01-02,hello,chat,\n").records
    assert (record.row, record.intent, record.columns) == (3, None, {"date": "2026-01-02", "channel": "chat"})


def test_a_log_without_a_header_has_no_intent_in_its_dates_or_numbers():
    log = "17,2026-01-02,where is my order\n18,2026-01-02,cancel my order\n19,2026-01-02,hello there\n"
    assert pairs(log) == [("where is my order", None), ("cancel my order", None), ("hello there", None)]


def test_what_no_database_stores_is_dropped():
    assert pairs(json.dumps([{"text": "cafe\u0301\0 \ud83d", "intent": "a\0"}])) == [("café", "a")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("text,intent\n", "no utterances"),
        ("text,intent\n,greet\n", "“text”, is empty"),
        ("intent\ngreet\nbye\n", "No column holds the messages"),
        ("text,intent\nhi,greet\nhello, you,greet\n", "Row 3 has 3 cells"),
        ('text,intent\nhi,greet\n"hello,greet\nbye,bye\n', "Row 3: a double quote"),
        ('{"text": "a"}\n{"text": "b",}\n', "line 2"),
        ("<!doctype html><table></table>", "web page"),
        ("<table><tr><td>hello</td></tr></table>", "web page"),
        ("{\\rtf1\\ansi hello}", "neither text nor"),
        ("- intent: greet\n  examples: |\n    - hi\n", "no “nlu” list"),
        ("{'text': 'hi', 'intent': 'greet'}\n{'text': 'bye', 'intent': 'bye'}\n", "not valid JSON at line 1"),
        ('{"send a message": "sms", "hello": "greet"}', "no list of utterances"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(content, message):
    with pytest.raises(FormatError, match=message):
        read(content.encode())


def test_a_gzip_file_is_not_taken_for_text():
    with pytest.raises(FormatError, match="neither text nor"):
        read(gzip.compress(b"text,intent\nhi,greet\n" * 50, mtime=0))


def test_a_refusal_carries_what_a_preview_needs_to_correct_it():
    content = b"text,comment\n,where is my order\n"
    with pytest.raises(FormatError) as refusal:
        read(content)
    assert refusal.value.understood.column_names == ["text", "comment"]
    assert pairs(content, text_column=1) == [("where is my order", None)]


@pytest.mark.parametrize(
    ("content", "option", "value"),
    [
        ("where is my order,it is on its way\nI want my money back,we will refund you\n", "separator", ","),
        ("Chat export\n\nwhere is my order\nhello\n", "header", True),
        ("hello\nwhere is my order\n\nquestion\nmy card is lost\n", "header", False),
        ("Values\n" + "".join(f"my order {n} is late,late\n" for n in range(12)), "header", False),
        ("foo,bar\n" + "".join(f"my order {n} is late,late\nrefund {n},refund\n" for n in range(9)), "header", True),
        ("".join(f"order {n} is late,chat,late\nrefund order {n},mail,refund\n" for n in range(9)), "intent_column", 2),
        (
            "id;one;two\n1;where is my order;it is on its way\n"
            "2;I want my money back;we will refund you\n3;can I pay by card;yes, with any card\n",
            "text_column",
            1,
        ),
    ],
)
def test_a_guess_that_may_be_wrong_is_a_doubt_until_an_option_settles_it(content, option, value):
    assert option in read(content.encode()).doubts
    assert option not in read(content.encode(), options=ReadOptions(**{option: value})).doubts


def test_the_sheet_of_utterances_is_found_among_notes(workbook):
    content = workbook(Notes=[["Read me"], ["Made in March"]] * 3, Data=[["Export"], [], ["Question", "Intent"], *ROWS])
    assert pairs(content) == ROWS
    assert read(content).sheets == ["Notes", "Data"]
    assert pairs(content, sheet="Notes")[0] == ("Read me", None)


def test_two_sheets_of_utterances_are_a_doubt(workbook):
    assert "sheet" in read(workbook(train=[["text", "intent"], *ROWS], test=[["text", "intent"], ROWS[0]])).doubts


def test_typed_cells_read_as_they_were_typed(workbook):
    (record,) = read(workbook(Data=[["text", "intent", "day"], [1234, 7, datetime.date(2026, 3, 1)]])).records
    assert (record.text, record.intent, record.columns) == ("1234", "7", {"day": "2026-03-01"})


def test_an_intent_merged_down_its_examples_labels_them_all(workbook):
    rows = [["text", "intent"], *([text] for text, _ in ROWS[:2]), ROWS[2]]
    assert pairs(workbook(lambda sheet: sheet.merge_range("B2:B3", "lost_card"), Data=rows)) == ROWS


def test_an_xls_workbook_is_read_with_its_merged_and_typed_cells():
    content = (Path(__file__).parent / "fixtures" / "cards.xls").read_bytes()
    assert pairs(content) == [*ROWS, ("café 退款", "7")]


def test_an_ods_workbook_is_read(zipped):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in ROWS)
    table = f'<table:table table:name="Data">{rows}</table:table>'
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:document-content>{table}</office:document-content>",
    }
    assert pairs(zipped(members)) == ROWS


OBJECTS = [{"text": text, "intent": intent} for text, intent in ROWS]
EXAMPLES = {"lost_card": [ROWS[0][0], ROWS[1][0]], "balance": [ROWS[2][0]]}


@pytest.mark.parametrize(
    "document",
    [
        OBJECTS,
        ROWS,
        {"version": 1, "data": OBJECTS},
        {"train": OBJECTS[:2], "test": OBJECTS[2:]},
        {"columns": ["text", "intent"], "data": ROWS},
        {"text": [text for text, _ in ROWS], "label": [intent for _, intent in ROWS]},
        {"version": 1, "text": [text for text, _ in ROWS], "label": [intent for _, intent in ROWS]},
        {"text": dict(enumerate(text for text, _ in ROWS)), "label": dict(enumerate(intent for _, intent in ROWS))},
        {"message": "success", "data": OBJECTS},
        EXAMPLES,
        {"examples": EXAMPLES},
        {"intents": [{"tag": intent, "patterns": texts} for intent, texts in EXAMPLES.items()]},
        {intent: {"patterns": texts, "responses": ["Fine."]} for intent, texts in EXAMPLES.items()},
        [{"intent": intent, "examples": [{"text": text} for text in texts]} for intent, texts in EXAMPLES.items()],
        [{"text": text, "cats": {name: float(name == intent) for name in EXAMPLES}} for text, intent in ROWS],
        [{"text": text, "parse": {"intent": {"name": intent}}} for text, intent in ROWS],
        [OBJECTS[0], {"Text": ROWS[1][0], "INTENT": ROWS[1][1]}, OBJECTS[2]],
        [{"text": text, "intent": {"name": intent, "confidence": 1}} for text, intent in ROWS],
        {"rasa_nlu_data": {"common_examples": OBJECTS}},
    ],
)
def test_json_in_its_common_shapes(document):
    assert pairs(json.dumps(document, indent=1)) == ROWS


def test_one_intent_beside_a_list_labels_all_of_it():
    assert pairs('{"intent": "hi", "examples": ["hello", "hey"]}') == [("hello", "hi"), ("hey", "hi")]


def test_a_log_of_ranked_guesses_gives_the_best_of_each():
    ranked = [{"intent": "greet", "confidence": 0.9}, {"intent": "bye", "confidence": 0.1}]
    content = json.dumps([{"input": {"text": "hm"}, "intents": []}, {"input": {"text": "hello"}, "intents": ranked}])
    assert pairs(content) == [("hm", None), ("hello", "greet")]
    assert likely_guesses(read(content.encode()))


def test_each_listed_example_keeps_its_own_entities():
    examples = [{"text": "to Oslo", "entities": [{"start": 3, "end": 7, "entity": "city"}]}, {"text": "any trip"}]
    records = read(json.dumps([{"intent": "book", "examples": examples}]).encode()).records
    assert [len(record.spans) for record in records] == [1, 0]


def test_a_doccano_export_keeps_every_label_and_its_entities(zipped):
    lines = [
        {"id": 1, "text": "fly to Oslo", "cats": ["book", "search"], "entities": [[7, 11, "city"]], "Comments": []},
        {"id": 2, "text": "hello", "cats": [], "entities": [], "Comments": []},
    ]
    content = zipped({"all.jsonl": "\n".join(map(json.dumps, lines))})
    assert pairs(content) == [("fly to Oslo", "book"), ("fly to Oslo", "search"), ("hello", None)]
    assert [(span.start, span.entity) for span in read(content).records[0].spans] == [(7, "city")]


def test_label_studio_gives_only_the_labels_that_people_finished():
    def choice(name, **more):
        return {"result": [{"type": "choices", "value": {"choices": [name]}}], **more}

    tasks = [
        {"data": {"text": "hello"}, "annotations": [choice("greet"), choice("bye", was_cancelled=True)]},
        {"data": {"text": "later"}, "annotations": [], "predictions": [choice("bye")]},
    ]
    assert pairs(json.dumps(tasks)) == [("hello", "greet"), ("later", None)]


def test_label_studio_takes_no_other_question_for_the_intent():
    result = [
        {"from_name": "sentiment", "type": "choices", "value": {"choices": ["happy"]}},
        {"from_name": "topic", "type": "taxonomy", "value": {"taxonomy": [["card", "lost"]]}},
    ]
    (record,) = read(json.dumps([{"data": {"text": "hello"}, "annotations": [{"result": result}]}]).encode()).records
    assert (record.intent, record.columns) == ("card/lost", {"sentiment": "happy"})


def test_hugging_face_class_labels_get_their_names():
    import pyarrow as pa
    import pyarrow.parquet as pq

    features = {"info": {"features": {"label": {"names": ["greet", "bye"], "_type": "ClassLabel"}}}}
    table = pa.table(
        {"text": ["ciao", "hi", "hm"], "label": [1, 0, -1]}, metadata={"huggingface": json.dumps(features)}
    )
    pq.write_table(table, buffer := pa.BufferOutputStream())
    assert pairs(buffer.getvalue().to_pybytes()) == [("ciao", "bye"), ("hi", "greet"), ("hm", None)]


def test_texts_that_differ_in_case_spacing_or_apostrophe_share_a_key():
    assert text_key(" J’ai  PERDU\xa0ma carte\n") == text_key("j'ai perdu ma carte")
    assert text_key("ou") != text_key("où")


@pytest.mark.parametrize(
    ("content", "guesses", "out_of_scope"),
    [
        ("text,intent\nhi,greet\nzzz,nlu_fallback\n", True, ["nlu_fallback"]),
        ("text,intent\nhi,greet\nzzz,NO_NODES_DETECTED\n", True, ["NO_NODES_DETECTED"]),
        ("text,predicted_intent\nhi,greet\n", True, []),
        ("text,intent,confidence\nhi,greet,0.7\n", True, []),
        ("text,predicted intent,score,intent\nhi,bye,0.7,greet\n", False, []),
        ("text,intent\nhi,greet\nzzz,None\nyyy,out of scope\n", False, ["None", "out of scope"]),
    ],
)
def test_a_bots_guesses_and_fallbacks_are_pointed_out(content, guesses, out_of_scope):
    dataset = read(content.encode())
    assert dataset.records[0].intent == "greet"
    assert (likely_guesses(dataset), likely_out_of_scope(dataset)) == (guesses, out_of_scope)
