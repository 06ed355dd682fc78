import re
import warnings
from itertools import pairwise

import pytest
import Stemmer
from conftest import one_topic
from hypothesis import given, settings
from hypothesis import strategies as st

from klearn_utils import KLearnError, Words, score
from klearn_utils._support.errors import KLearnWarning
from klearn_utils.core.text.languages import warn_of_another_language
from klearn_utils.core.text.spelling import prepared, word_edges, words_in
from klearn_utils.core.text.units import word_count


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


@pytest.mark.parametrize("apostrophe", "'’‘ʼ´`")
@pytest.mark.parametrize(
    "text", ["didn't it'll we've", "I'M they're he'd it's", "can't won't shan't ain't ISN'T"]
)
def test_a_contraction_of_stop_words_gives_no_unit(text, apostrophe):
    assert Words()(text.replace("'", apostrophe).replace("shan", "don")) == []


@pytest.mark.parametrize(
    ("language", "written", "plainly"),
    [
        ("english", "ca n't did n't we 've they 're", "can not did not we have they are"),
        ("english", "couldn't shan't John'll", "could not shall not John will"),
        ("english", "the 'mayor's' boys' 'dog'", "the mayor s boys dog"),
        ("english", "He won, re-elected", "he won re elected"),
        ("french", "l'école qu’il", "l école qu il"),
        ("italian", "dell’arte un'amica", "dell arte un amica"),
        ("turkish", "Ankara'da İSTANBUL’UN", "Ankara İstanbul"),
        ("dutch", "auto's", "auto"),
        ("english", "one<n>two_x000D_\nthree<br>four<BR />five &amp; six", "one two three four five six"),
        ("english", '<p class="a b" hidden>caf&eacute;&nbsp;didn&#39;t</p></s>', "café did not"),
        ("english", "a &lt;br&gt; b &amp;amp; c <!-- d --> -LRB- e -rrb-", "a b c e"),
        ("english", "<style>p {color: red}</style>a<script>if (x<y) z()</script>", "a"),
        ("english", "a < b > c, x<y and z>w, List<String>", "a b c x y and z w list string"),
        ("english", "<ann@example.org> AT&T; R&D x&copy=y", "ann example org at t r d x copy y"),
    ],
)
def test_apostrophes_and_markup(language, written, plainly):
    words = Words(language, keep_stop_words=True)
    assert words(written) == words(plainly)


@pytest.mark.parametrize(
    ("language", "spellings", "units"),
    [
        ("english", "1,200,000|1200000|12,00,000|1'200'000|1.200.000|1\u202f200\u202f000", ["1200000"]),
        ("english", "16.394|$16.394.|(16.394),", ["16.394"]),
        ("english", "1,200.50|1.200,50|1200.50", ["1200.50"]),
        ("english", "1,200km|1200KM", ["1200km"]),
        ("english", "5,2020|5, 2020|5 2020", ["5", "2020"]),
        ("english", "1,2,3", ["1", "2", "3"]),
        ("english", "5 300", ["5", "300"]),
        ("english", "3.11.2", ["3.11.2"]),
        ("german", "1.200.000|1 200 000|1,200,000", ["1200000"]),
        ("german", "16.394|16394", ["16394"]),
        ("german", "3,5|3.5", ["3.5"]),
        ("german", "0,125|0.125", ["0.125"]),
        ("french", "1 200,5|1\u00a0200,5|1200,5", ["1200.5"]),
        ("french", "2019 300", ["2019", "300"]),
    ],
)
def test_a_number_is_one_unit_however_it_is_grouped(language, spellings, units):
    for spelling in spellings.split("|"):
        assert Words(language)(spelling) == units


PARTS = [*"aZInt1éж中\u0301.,'’-_<>", "ll", "200", "<br>", "&amp;", "&eacute;", "&#39;", "_x000D_"]
TEXTS = st.lists(st.sampled_from([*PARTS, " ", " ", "\u00a0"]), max_size=14).map("".join)
LANGUAGES = st.sampled_from(["english", "french", "german", "turkish"])


@settings(max_examples=300)
@given(st.lists(TEXTS, max_size=4), LANGUAGES)
def test_the_fast_tokeniser_finds_the_words_that_the_patterns_find_in_a_whole_text(texts, language):
    tokens = Words(language).encode(texts).tokens
    for position, text in enumerate(texts):
        found = tokens.words[tokens.word[tokens.text == position]]
        assert list(found) == words_in(prepared(text, language), language)


@settings(max_examples=300)
@given(TEXTS, LANGUAGES)
def test_a_text_cut_at_its_word_edges_keeps_its_units(text, language):
    words = Words(language)
    pieces = [text[start:end] for start, end in pairwise(word_edges(text, language))]
    assert [unit for piece in pieces for unit in words(piece)] == words(text)


@given(st.text("abZ9 _-!é€ж", max_size=40))
def test_without_apostrophes_markup_or_grouped_digits_a_word_is_a_run_of_letters(text):
    expected = Stemmer.Stemmer("english").stemWords(re.findall(r"[^\W_]+", text.lower()))
    assert Words(keep_stop_words=True)(text) == expected


@given(st.integers(0, 10**15))
def test_any_integer_matches_its_grouped_forms(number):
    grouped = f"{number:,}"
    assert Words()(grouped) == Words("german")(grouped.replace(",", ".")) == [str(number)]


def language_warnings(text, units):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warn_of_another_language(units.encode([text]), units)
    return " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    ("text", "language", "advice"),
    [
        ("El río inundó los puentes de la ciudad durante la noche.", "english", "--language spanish"),
        ("Die Fähre fährt ab dem Mai wieder, und die Brücke ist zu.", "english", "--language german"),
        ("The bridge is shut and a ferry runs for now.", "german", "--language english"),
        ("Η γέφυρα έκλεισε τη Δευτέρα.", "english", "--language"),
        ("Most został zamknięty w poniedziałek, a naprawy zaczną się w maju.", "english", "--language"),
    ],
)
def test_text_in_another_language_is_noticed(text, language, advice):
    assert advice in language_warnings(text, Words(language))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "rain flood bridge ferry",
        "a b c d e o y x",
        "Los Angeles Las Vegas El Paso flights",
        "café résumé naïve menu prices",
        "Oscar de la Hoya met Al Gore in Los Angeles.",
        "河水在夜里淹没了旧桥",
    ],
)
def test_short_or_keyword_like_english_raises_no_alarm(text):
    assert not language_warnings(text, Words())


@pytest.mark.filterwarnings("ignore:A summary has almost nothing in common")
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


@pytest.mark.filterwarnings("ignore:There is no stop list")
@pytest.mark.parametrize("language", Stemmer.algorithms())
def test_every_snowball_language_works(language):
    assert len(Words(language)("zork 1234")) == 2


def test_a_language_without_a_stop_list_warns_and_an_unknown_one_is_refused():
    with pytest.warns(KLearnWarning, match="no stop list for tamil"):
        Words("tamil")
    with pytest.raises(KLearnError, match=r"klingon.*english"):
        Words("klingon")


def test_a_budget_counts_characters_where_there_are_no_spaces():
    assert (word_count("two words"), word_count("旧桥 closed")) == (2, 3)
