from collections import Counter

import pytest
import Stemmer
from conftest import one_topic
from hypothesis import given
from hypothesis import strategies as st

from klearn_utils import KLearnError, Words, score
from klearn_utils._support.errors import KLearnWarning
from klearn_utils.text.units import WORD, _fold, split_sentences, word_count


def test_words_are_folded_stopped_and_stemmed():
    assert Words()("The Ferries were SINKING, she said; also one.") == [
        "ferri",
        "sink",
        "said",
        "also",
        "one",
    ]
    assert Words(keep_stop_words=True)("The team 's") == ["the", "team", "s"]


@pytest.mark.parametrize("spelling", ["café", "cafe\u0301", "CAFÉ", "ca\u00adfé", "“café”", "ｃａｆé"])
def test_spellings_of_one_word_are_one_unit(spelling):
    assert Words()(spelling) == ["café"]


def test_devanagari_keeps_its_vowel_signs():
    assert Words()("हिन्दी भाषा") == ["हिन्दी", "भाषा"]


def test_turkish_has_two_letters_i():
    assert Words("turkish")("IRMAK İNSAN") == Words("turkish")("ırmak insan")


@given(st.lists(st.text("abZ9 _-.é€ж中\u0301\u00a0", max_size=30), max_size=4))
def test_the_fast_tokeniser_counts_what_the_plain_pattern_finds(texts):
    encoded = Words(keep_stop_words=True).encode(texts)
    for text, row in zip(texts, encoded.matrix.toarray(), strict=True):
        expected = Counter(Stemmer.Stemmer("english").stemWords(WORD.findall(_fold(text))))
        assert {unit: n for unit, n in zip(encoded.vocabulary, row, strict=True) if n} == expected


@pytest.mark.parametrize(
    ("language", "source", "close", "far"),
    [
        ("russian", "Река затопила старый мост ночью", "Река затопила мост", "Кошка спит дома"),
        (
            "spanish",
            "Los ríos inundaron los puentes de la ciudad",
            "El río inundó el puente",
            "El gato duerme",
        ),
        (
            "german",
            "Die Flüsse überfluteten die alten Brücken",
            "Der Fluss und die Brücke",
            "Die Katze schläft",
        ),
        ("english", "河水在夜里淹没了旧桥", "河水淹没旧桥", "猫睡觉"),
    ],
)
def test_the_related_summary_wins_in_other_languages(language, source, close, far):
    first, second = score(one_topic(source, close, far), units=Words(language))["theta"]
    assert first > second


@pytest.mark.parametrize(
    ("language", "inflected", "plain"),
    [
        ("spanish", "de los puentes", "puente"),
        ("german", "für die Brücken", "Brücke"),
        ("russian", "на мосту", "мост"),
    ],
)
def test_each_language_has_its_own_stems_and_stop_words(language, inflected, plain):
    assert Words(language)(inflected) == Words(language)(plain) != []


@pytest.mark.parametrize("language", Stemmer.algorithms())
def test_every_snowball_language_works(language):
    assert len(Words(language)("zork 1234")) == 2


def test_a_language_without_a_stop_list_warns_and_an_unknown_one_is_refused():
    with pytest.warns(KLearnWarning, match="no stop list for tamil"):
        Words("tamil")
    with pytest.raises(KLearnError, match=r"klingon.*english"):
        Words("klingon")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee of the U.S. Navy paid $3.50.", '"Why?" she asked.', "It rose."],
        ["police said no .", "fans cheered ."],
        ["¿Dónde está?", "¡Aquí!"],
        ["Он ушёл.", "Она осталась."],
        ["河水上涨。", "桥关闭了。"],
    ],
)
def test_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_a_wrapped_line_is_not_a_sentence_but_a_paragraph_is():
    assert split_sentences("A title\r\n\r\nIt was\r\nMonday.") == ["A title", "It was Monday."]


def test_a_budget_counts_characters_where_there_are_no_spaces():
    assert (word_count("two words"), word_count("旧桥 closed")) == (2, 3)
