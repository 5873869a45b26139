"""The Synonyms page."""

import pytest

from annotation import importing, synonyms
from tests.app.helpers import load

RASA = """version: "3.1"
nlu:
- intent: pay
  examples: |
    - pay by visa
- synonym: card
  examples: |
    - visa
    - credit, or debit
"""


@pytest.fixture
def post(empty, expert, browser_of):
    return lambda path, **sent: browser_of(expert).post(
        f"/projects/{empty.pk}/synonyms/{path}/", sent, HTTP_HX_REQUEST="true"
    )


def test_a_word_is_added_edited_and_deleted(empty, post):
    post("add", value=" bank  card", synonyms="visa, Visa ,, CB; bank card", entity="product")
    assert synonyms.mapping(empty) == {"visa": "bank card", "CB": "bank card"}
    row = empty.synonyms.get()
    assert "&lt;b&gt;" in post(row.pk, value="card", synonyms="<b>").text
    assert synonyms.mapping(empty) == {"<b>": "card"}
    assert "Undo" in post(row.pk, delete="yes").text
    assert not empty.synonyms.exists()


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"value": " ", "synonyms": "x"}, "Write the word"),
        ({"value": "Card"}, "already in the list"),
        ({"value": "permit", "synonyms": "VISA"}, "“VISA” is already listed under “card”"),
        ({"value": "x" * 5000}, "at most"),
    ],
)
def test_what_cannot_be_read_as_one_word_is_refused(empty, post, sent, message):
    post("add", value="card", synonyms="visa")
    assert message in post("add", **sent).text
    assert empty.synonyms.count() == 1


def test_search_ignores_case_and_accents(empty, viewer, post, browser_of):
    post("add", value="carte", synonyms="carte à débit")
    post("add", value="compte")
    rows = browser_of(viewer).get(f"/projects/{empty.pk}/synonyms/?q=DEBIT").context["rows"]
    assert [row.value for row in rows] == ["carte"]


def test_an_edited_row_keeps_its_commas_and_outlives_its_import(empty, admin, post):
    batch = load(empty, admin, RASA, "nlu.yml")
    post(empty.synonyms.get().pk, value="card", synonyms="visa, credit, or debit, amex")
    importing.undo(empty, admin, batch)
    assert set(synonyms.mapping(empty)) == {"visa", "credit, or debit", "amex"}


def test_a_viewer_adds_nothing(empty, viewer, browser_of):
    assert browser_of(viewer).post(f"/projects/{empty.pk}/synonyms/add/", {"value": "x"}).status_code == 403
