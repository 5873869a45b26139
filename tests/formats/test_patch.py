"""Corrections reach the bot's own file, and nothing else in it changes."""

import copy
import io
import json
import zipfile

import pytest

from annotation.formats import Dataset, FormatError, ReadOptions, Record, patch, read, write

RASA = """\
# Edited by hand
version: "3.1"
nlu:
- intent: greet
  metadata:
    weight: 2
  examples: |
    - hello
    - fly to [NYC](city:New York)
    - asdf

# Trips
- intent: book
  examples: |
    - book a flight
- intent: thank
  examples:
  - text: |
      thanks
    metadata:
      mood: good
- synonym: New York
  examples: |
    - big apple
- regex: zip
  examples: |
    - \\d{5}

# Replies
responses:
  utter_greet:
  - text: "Hi!"
"""
EXAMPLES = {"greet": ["hello", "fly to NYC", "asdf"], "book": ["book a flight"], "thank": ["thanks"]}
WATSON = {
    "language": "en",
    "intents": [{"intent": name, "examples": [{"text": text} for text in texts]} for name, texts in EXAMPLES.items()],
    "dialog_nodes": [{"conditions": "#greet", "output": {"text": "Hi!"}}],
    "counterexamples": [],
}
CLU = {
    "projectFileVersion": "2022-05-01",
    "metadata": {"language": "en-us", "settings": {"confidenceThreshold": 0.4}},
    "assets": {
        "intents": [{"category": name} for name in [*EXAMPLES, "None"]],
        "utterances": [{"text": text, "intent": name} for name, texts in EXAMPLES.items() for text in texts],
    },
}
DIALOGFLOW = {
    "agent.json": {"language": "en", "webhook": {"password": "hunter2"}},
    "intents/Fallback.json": {"name": "Fallback", "fallbackIntent": True, "contexts": []},
    **{f"intents/{name}.json": {"name": name, "responses": [{"speech": "Hi!"}]} for name in EXAMPLES},
    **{
        f"intents/{name}_usersays_en.json": [{"data": [{"text": text}]} for text in texts]
        for name, texts in EXAMPLES.items()
    },
}
INTENTS = "Bot/BotLocales/en_US/Intents"
LEX = {
    "Manifest.json": {"metaData": {"fileFormat": "LexJson"}},
    f"{INTENTS}/book/Slots/City/Slot.json": {"name": "City"},
    **{
        f"{INTENTS}/{name}/Intent.json": {
            "name": name,
            "sampleUtterances": [{"utterance": text} for text in texts],
            "dialogCodeHook": {"enabled": True},
        }
        for name, texts in EXAMPLES.items()
    },
}
CORRECTIONS = Dataset([Record("Fly to  NYC", "book"), Record("hi there", "greet"), Record("refund me", "refund")])


@pytest.fixture
def bots(zipped):
    documents = {"watson": json.dumps(WATSON).encode(), "clu": json.dumps(CLU).encode()}
    return {"rasa": RASA.encode(), **documents, "dialogflow": zipped(DIALOGFLOW), "lex": zipped(LEX)}


@pytest.fixture(params=["rasa", "watson", "clu", "dialogflow", "lex"])
def bot(request, bots):
    return bots[request.param]


def examples(content):
    found = {}
    for record in read(content).records:
        found.setdefault(record.intent or record.aside, []).append(record.text)
    return {intent: sorted(texts) for intent, texts in found.items()}


def members(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: json.loads(archive.read(name)) for name in archive.namelist()}


def test_examples_move_come_and_go_and_unknown_ones_stay(bot):
    assert examples(patch(bot, CORRECTIONS, {"asdf"}).content) == {
        "greet": ["hello", "hi there"],
        "book": ["book a flight", "fly to NYC"],
        "thank": ["thanks"],
        "refund": ["refund me"],
    }


def test_patching_twice_changes_nothing_more(bot):
    dataset = Dataset([*CORRECTIONS.records, Record("see [a](b)\t{c d} @you", "new one/é")])
    once = patch(bot, dataset).content
    assert read(patch(once, dataset).content).records == read(once).records


def test_a_prediction_adds_an_example_but_never_moves_one(bot):
    guesses = [Record(text, "book", origin="prediction", confidence=0.99) for text in ("hello", "a seat please")]
    found = examples(patch(bot, Dataset(guesses)).content)
    assert ("hello" in found["greet"], found["book"]) == (True, ["a seat please", "book a flight"])


def test_a_renamed_intent_keeps_the_name_that_the_dialog_uses(bot):
    written = patch(bot, Dataset([Record(text, "welcome") for text in [*EXAMPLES["greet"], "hey"]]))
    assert examples(written.content)["greet"] == ["asdf", "fly to NYC", "hello", "hey"]
    assert [(change.before, change.after) for change in written.changes] == [("welcome", "greet")]


def test_an_intent_left_without_examples_stays_and_is_listed(bot):
    written = patch(bot, Dataset([Record("thanks", "greet")]))
    assert "thank" in read(written.content).intents
    assert "thank" not in examples(written.content)
    assert [change.before for change in written.changes] == ["thank"]


@pytest.mark.parametrize(
    ("platform", "place"),
    [("rasa", "out_of_scope"), ("watson", "out_of_scope"), ("clu", "None"), ("dialogflow", "Fallback"), ("lex", None)],
)
def test_out_of_scope_goes_where_the_platform_keeps_it(bots, platform, place):
    found = examples(patch(bots[platform], Dataset([Record("asdf", aside="out_of_scope")])).content)
    assert [intent for intent, texts in found.items() if "asdf" in texts] == ([place] if place else [])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_rasa_file_keeps_its_comments_markup_and_layout(newline):
    expected = (
        RASA.replace("    - fly to [NYC](city:New York)\n    - asdf\n", "    - hi there\n")
        .replace("a flight\n", "a flight\n    - fly to [NYC](city:New York)\n")
        .replace("{5}\n", '{5}\n\n- intent: "refund"\n  examples: |\n    - refund me\n')
    )
    written = patch(RASA.replace("\n", newline).encode(), CORRECTIONS, {"asdf"})
    assert written.content.decode() == expected.replace("\n", newline)


def test_a_rasa_export_still_has_synonyms_markup_and_other_blocks():
    dataset = read(RASA.encode())
    dataset.records[1].intent = "book"
    content = write(dataset, "rasa").content
    back = read(content)
    assert (back.values, back.kept) == (dataset.values, dataset.kept)
    for part in ("big apple", "\\d{5}", "utter_greet", "weight: 2", "mood: good", '"value": "New York"'):
        assert part in content.decode()


def test_a_rasa_file_that_cannot_be_edited_by_line_is_refused():
    with pytest.raises(FormatError, match="cannot be edited in place"):
        patch(b"nlu:\n- intent: greet\n  examples: [{text: hello}, {text: asdf}]\n", Dataset(), {"asdf"})


def test_json_bots_change_only_in_their_examples_and_intents(bots):
    assert json.loads(patch(bots["watson"], CORRECTIONS).content) | {"intents": WATSON["intents"]} == WATSON
    assert json.loads(patch(bots["clu"], CORRECTIONS).content) | {"assets": CLU["assets"]} == CLU


def test_zipped_bots_keep_their_responses_and_settings(bots):
    agent = members(patch(bots["dialogflow"], CORRECTIONS).content)
    assert all(agent[name] == content for name, content in DIALOGFLOW.items() if "usersays" not in name)
    lex, original = members(patch(bots["lex"], CORRECTIONS).content), copy.deepcopy(LEX)
    for content in (*lex.values(), *original.values()):
        content.pop("sampleUtterances", None)
    assert {name: lex[name] for name in original} == original


def test_an_agents_secrets_are_not_read(bots):
    assert "hunter2" not in repr(read(bots["dialogflow"]))


def test_each_language_of_an_agent_keeps_its_own_phrases(zipped):
    french = {"intents/greet_usersays_fr.json": [{"data": [{"text": "un vol"}]}]}
    agent = zipped(DIALOGFLOW | french | {"agent.json": {"language": "en", "supportedLanguages": ["fr"]}})
    content = patch(agent, Dataset([Record("un vol", "book"), Record("salut", "greet")], language="fr")).content
    found = read(content, options=ReadOptions(language="fr"))
    assert sorted((record.text, record.intent) for record in found.records) == [("salut", "greet"), ("un vol", "book")]
    assert (found.language, found.languages) == ("fr", ["en", "fr"])


def test_lex_gets_no_slot_that_the_intent_lacks(bots):
    written = patch(bots["lex"], Dataset([Record("to {City}", "book"), Record("hi {City}", "greet")]))
    assert "to {City}" in examples(written.content)["book"]
    assert [(change.before, change.after) for change in written.changes] == [("hi {City}", None)]


def test_a_watson_action_is_found_by_its_title():
    actions = [{"title": "Say hello", "condition": {"intent": "greet"}}]
    skill = json.dumps({"type": "action", "workspace": WATSON | {"actions": actions}}).encode()
    assert read(skill).descriptions == {"greet": "Say hello"}
    assert "hey" in examples(patch(skill, Dataset([Record("hey", "Say hello")])).content)["greet"]


def test_a_table_is_not_a_bot():
    with pytest.raises(FormatError, match="not a bot's file"):
        patch(b"text,intent\nhi,greet\n", CORRECTIONS)
