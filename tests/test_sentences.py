import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from klearn_utils import Words, summarize
from klearn_utils.core.text.splitting import split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        'Dr. Lee of the U.S. Navy paid $3.50. |"Why?" she asked. |It rose.',
        "The trip takes approx. 25 minutes.",
        "The bridge closed. |25 people waited.",
        "Gov. Bush met Ms. Lee and J. K. Rowling on Jan. 5 at 3 p.m. in St. Louis.",
        "See Fig. 3 and Smith et al. (2020), e.g. Table 2, i.e. No. 5 vs. No. 6.",
        "Acme Inc. said it rose 5 pct. in Sept. to $4 mln.",
        "They chose plan A\u00a0. |It worked.",
        "He lives in the U.S. |The rest do not.",
        "It opens in May. |Ann told me. |Bob said no. |Work goes on.",
        "The bridge closed on Monday.|Repairs start in May.",
        "Use ASP.NET or Node.js at example.com today.",
        "the bridge closed . |repairs start in may .",
        "police said no . |why ? |fans cheered .",
        "the bridge closed. |repairs start in may.",
        "`` It is shut , '' he said . |`` Go . '' |He went .",
        "It opened in 1871.[4] |It has two towers.",
        "It opened in 1871.[4][5] |It is old.[citation needed] |It has two towers.",
        'He said, "It is closed. |We will mend it." |Then he left.',
        "It closed (in May). |(It was old.) |Then it fell.",
        "Decisions: |1. Close the bridge |2. Hire a ferry",
        "Decisions:\n|1) Close it. |Tell people.\n|2) Hire a ferry",
        "The score was 1. |Then it was 2. |They won.",
        "■ Jobs rose. |Pay fell.\n|- Rents rose. |Sales fell.",
        "Die Fähre fährt ab dem 4. Mai wieder.",
        "¿Dónde está? |¡Aquí!",
        "Он ушёл. |Она осталась.",
        "河水上涨。|桥关闭了。",
        "پل بند ہے۔ |مرمت مئی میں ہوگی۔",
        "Կամուրջը փակ է։ |Նորոգումը մայիսին է։",
        "पुल बंद है। |मरम्मत होगी।",
    ],
)
def test_sentences_end_at_the_bars(marked):
    assert split_sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("german", "Die Fähre fährt ab 4. Mai wieder."),
        ("german", "Das gilt z. B. für ca. 20 Leute bzw. Nr. 5 im 19. Jahrhundert."),
        ("french", "M. Dupont est là, cf. p. 3 !"),
        ("spanish", "El Sr. García y la Dra. Ruiz pagan aprox. 25 euros."),
        ("russian", "В 1990 г. Иванов жил на ул. Ленина, т.е. в центре."),
        ("finnish", "Lautta kulkee 4. toukokuuta alkaen."),
    ],
)
def test_a_summary_keeps_a_sentence_of_its_language_whole(language, sentence):
    assert summarize(sentence, units=Words(language)) == split_sentences(sentence, language) == [sentence]


def test_a_wrapped_line_is_not_a_sentence_but_a_paragraph_is():
    assert split_sentences("A title\r\n\r\nIt was\r\nMonday.") == ["A title", "It was Monday."]


def test_markup_parts_sentences_and_is_left_out_of_them():
    assert split_sentences("<h1>Q&amp;A</h1>it <b>shut</b> today<n>it fell") == [
        "Q&A",
        "it shut today",
        "it fell",
    ]


PARTS = [*"124é桥..!?。۔:\"'()-•\n", "The", "bridge", "Dr", "U.S", "200", "[4]"]
TEXTS = st.lists(st.sampled_from([*PARTS, " ", " ", " ", "\u202f"]), max_size=30).map("".join)


@settings(max_examples=300)
@given(TEXTS, st.sampled_from(["english", "german", "greek"]))
def test_sentences_hold_every_letter_in_order_and_each_holds_one(text, language):
    sentences = split_sentences(text, language)
    letters = ["".join(filter(str.isalnum, sentence)) for sentence in sentences]
    assert all(letters) and "".join(letters) == "".join(filter(str.isalnum, text))
    assert all(sentence == sentence.strip() and "\n" not in sentence for sentence in sentences)


@settings(max_examples=300)
@given(TEXTS)
def test_no_sentence_ends_inside_a_unit(text):
    words = Words(keep_stop_words=True)
    assert [unit for sentence in split_sentences(text) for unit in words(sentence)] == words(text)


@given(TEXTS, TEXTS)
def test_a_blank_line_always_ends_a_sentence(first, second):
    assert split_sentences(f"{first}\n\n{second}") == split_sentences(first) + split_sentences(second)
