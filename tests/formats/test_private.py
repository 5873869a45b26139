import pytest

from annotation.formats import Constraint, Dataset, EntityValue, Record, Span, private, read, write


def masked(text, language=None):
    return private.mask(Dataset([Record(text)]), language).records[0].text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("write to zoé.d+x@mail.example.org.", "write to [email]."),
        ("メールはa@example.jpです", "メールは[email]です"),
        ("call +33 6 39 98 12 34 please", "call [phone] please"),
        ("call +44 (0)20 7946 0958", "call [phone]"),
        ("0033639981234", "[phone]"),
        ("au 06.12.34.56.78 ou 01 99 00 12 34", "au [phone] ou [phone]"),
        ("le 06 12 34 56 78 2 fois", "le [phone] 2 fois"),
        ("(202) 555-0143, or 202-555-0143", "[phone], or [phone]"),
        ("from 33612345678", "from [phone]"),
        ("card 4111 1111 1111 1111 12/27", "card [card] 12/27"),
        ("amex 3782-822463-10005", "amex [card]"),
        ("to FR14 2004 1010 0505 0001 3M02 606 now please", "to [iban] now please"),
        ("de89370400440532013000, merci", "[iban], merci"),
    ],
)
def test_private_details_are_masked(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "order 1234567890 of 2026-03-01 10:45:12",
        "on 01/02/2026 12:30 or 06.12.2025",
        "not a card: 4111 1111 1111 1112",
        "I paid 2 500 000 000, at a rate of 0.6123456789",
        "ask @support, meet @ 10.30",
        "session 550e8400-2025-4143-a716-202555014300",
    ],
)
def test_other_numbers_are_left_alone(text):
    assert masked(text) == text


def test_a_number_without_a_leading_zero_is_a_phone_only_in_its_own_language():
    assert (masked("612345678", "es"), masked("612345678", "fr")) == ("[phone]", "612345678")


def test_spans_columns_synonyms_and_comments_are_masked_too():
    text = "I am a@example.org from Oslo"
    dataset = Dataset(
        [
            Record(
                text, spans=[Span(5, 18, "mail", "a@example.org"), Span(24, 28, "city")], columns={"n": "+33639981234"}
            )
        ],
        values=[EntityValue("mail", "mine", ["a@example.org"])],
        constraints=[Constraint(0, 0, True, "ask a@example.org")],
    )
    assert private.count(dataset) == {"email": 4, "phone": 1}
    result = private.mask(dataset)
    (record,) = result.records
    assert [record.text[span.start : span.end] for span in record.spans] == ["[email]", "Oslo"]
    assert "example.org" not in repr(result)
    assert private.count(result) == {}
    assert dataset.records[0].text == text


def test_a_masked_rasa_file_is_still_one():
    content = b"nlu:\n- intent: a\n  examples: |\n    - hi\nresponses:\n  utter_a:\n  - text: a@example.org helps\n"
    written = write(private.mask(read(content)), "rasa").content
    assert "[email] helps" in read(written).kept["rasa"]["beside"]


def test_a_heading_that_the_preview_quotes_is_masked_too():
    dataset = read(b"Chat export for ana@example.com\n\nwhere is my order\nhello\n")
    assert dataset.doubts
    assert "@" not in repr(private.mask(dataset))
    assert private.count(dataset) == {"email": 1}
