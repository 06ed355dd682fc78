"""A summary for one reader."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from klearn_utils import Corpus, KLearnError, Reader, Topic, Words
from klearn_utils._support.errors import KLearnWarning
from klearn_utils._support.storage import EXAMPLES
from klearn_utils.cli import app
from klearn_utils.core.text.units import word_count
from klearn_utils.toolkit.reader import STEP, passages

MONDAY, FRIDAY = ((EXAMPLES / f"bridge_{day}.txt").read_text() for day in ("monday", "friday"))
CRACKS, REPAIRS, BOMB, SOLDIERS, FERRY = FRIDAY.splitlines()
LUNES = (
    "El ayuntamiento cerró el puente del molino porque los inspectores hallaron grietas en dos de los arcos."
)
VIERNES = (
    "Los buzos han descubierto una bomba de la guerra en el barro, y los soldados van a evacuar el barrio."
)


def zipf_texts(number, length, seed=0):
    """Texts that share their commonest words by chance, as real ones do."""
    chance = 1 / np.arange(1, 20_001)
    drawn = np.random.default_rng(seed).choice(len(chance), (number, length), p=chance / chance.sum())
    return [" ".join(f"w{word}" for word in text) for text in drawn]


def test_the_news_wins_for_a_reader_of_monday_and_for_them_alone(offline):
    summaries = [f"{CRACKS} {REPAIRS} {FERRY}", f"{BOMB} {SOLDIERS}", "Penguins adore herring.", ""]
    old, news, unrelated, empty = Reader(MONDAY).score(summaries, FRIDAY)
    assert news > 2 * old > unrelated == empty == 0
    assert Reader().score(summaries, FRIDAY).argmax() == 0
    assert Reader([MONDAY]).summarize(FRIDAY) == [BOMB, SOLDIERS]


def test_repeats_and_words_outside_the_source_earn_nothing():
    once, twice, padded, whole = Reader(MONDAY).score([BOMB, BOMB * 2, f"{BOMB} Penguins.", FRIDAY], FRIDAY)
    assert (twice, padded, whole) == pytest.approx((once, once, 1))


@pytest.mark.parametrize("history", [(), "", [" ", "the of and"], iter([])])
def test_all_is_new_to_one_who_has_read_nothing(history):
    assert Reader(history).novelty(FRIDAY) == 1


@pytest.mark.parametrize(
    ("history", "source"),
    [
        (FRIDAY, FRIDAY),
        (FRIDAY.splitlines(), FRIDAY),
        (FRIDAY, "wartime bomb"),
        (MONDAY, "It is what it is."),
    ],
)
def test_nothing_is_new(history, source):
    reader = Reader(history)
    assert reader.novelty(source) == 0
    assert reader.summarize(source) == []
    assert reader.score([BOMB, source], source).tolist() == [0, 0]


@pytest.mark.parametrize("units", [Words(), Words("finnish"), Words(keep_stop_words=True)])
@pytest.mark.parametrize("length", [12, 90, 2_000])
def test_a_long_text_hides_only_what_it_holds(length, units):
    before, after = zipf_texts(2, 20_007)
    read, half_read, unread = zipf_texts(3, length, seed=1)
    first, second = (" ".join(half) for half in np.split(np.array(half_read.split()), 2))
    reader = Reader(f"{before} {read} {first} {after}", units=units)
    assert reader.novelty(read) < 0.05
    assert 0.25 < reader.novelty(half_read) < reader.novelty(unread)
    assert reader.novelty(unread) > 0.85
    assert reader.score([first, second], half_read).argmax() == 1


def test_half_a_copy_makes_the_story_familiar_but_its_words_only_partly_known():
    words = [f"w{place:02}" for place in range(70)]
    table = Reader(" ".join(words[:40])).words(" ".join(words[30:]))
    assert table["known"].tolist() == pytest.approx([0.25] * 10 + [0] * 30)
    assert (table["familiar"] == 1).all()


def test_a_word_met_in_an_unrelated_text_is_still_news():
    elsewhere = "The film was a bomb at the box office, and critics panned its wooden acting and thin plot."
    known = Reader([MONDAY, elsewhere]).words(FRIDAY)["known"]
    assert known[["bomb", "ferri"]].tolist() == [0, 1]


def test_new_words_count_for_less_in_a_story_that_they_know():
    other = "Penguins escaped from the zoo."
    table = Reader(MONDAY).words([FRIDAY, other])
    assert (table["worth"] / table["importance"])[["penguin", "bomb", "ferri"]].tolist() == pytest.approx(
        [1, 0.15, 0.15 * 0.15]
    )


@pytest.mark.parametrize("units", [Words(), Words("finnish")])
def test_reading_more_equals_having_read_it_all(units, monkeypatch):
    texts = zipf_texts(7, 70)
    source = f"{texts[0][:200]} {texts[5][:40]} {zipf_texts(1, 50, seed=1)[0]}"
    at_once = Reader(texts, units=units).words(source)
    monkeypatch.setattr("klearn_utils.toolkit.reader.BATCH", 2)
    reader = Reader(texts[6], units=units)
    assert reader.novelty(source) > reader.read(texts[5]).read(text for text in texts[:5]).novelty(source)
    pd.testing.assert_frame_equal(reader.words(source), at_once)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(reader)).words(source), at_once)


def test_a_copy_reads_on_alone():
    reader = Reader(CRACKS)
    assert reader.copy().read(FRIDAY).novelty(FRIDAY) == 0
    assert reader.read(MONDAY).novelty(FRIDAY) == pytest.approx(Reader([CRACKS, MONDAY]).novelty(FRIDAY))


def test_another_language():
    reader = Reader(LUNES, units=Words("spanish"))
    assert reader.summarize(f"{LUNES} {VIERNES}") == [VIERNES]
    with pytest.warns(KLearnWarning, match="looks like spanish"):
        Reader([LUNES, VIERNES])


@given(st.integers(0, 5 * STEP))
def test_any_stretch_of_one_step_lies_whole_in_a_passage(length):
    held = passages(Words().encode(["", " ".join(f"w{place:03}" for place in range(length))])).toarray()
    assert (held.sum(axis=1) <= 2 * STEP).all()
    assert all(held[:, start : start + STEP].all(axis=1).any() for start in range(length))


def test_an_extract_keeps_its_budget_and_says_nothing_twice():
    reader = Reader(MONDAY)
    assert reader.summarize(FRIDAY, words=word_count(BOMB)) in ([BOMB], [SOLDIERS])
    assert len(reader.summarize([BOMB, "", BOMB.replace("have now", "now have just")])) == 1
    with pytest.raises(KLearnError, match="No sentence with news fits in 9 words; the shortest has 10"):
        reader.summarize(FRIDAY, words=9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Reader([MONDAY, None]), r"texts\[1\] must be a text"),
        (lambda: Reader({"monday": MONDAY}), "not a dict"),
        (lambda: Reader(EXAMPLES), "must be a text or a list of texts"),
        (lambda: Reader().score(pd.DataFrame({"summary": [BOMB]}), FRIDAY), "not a DataFrame"),
        (lambda: Reader().novelty(" "), "The source is empty"),
        (lambda: Reader().summarize(FRIDAY, words=0), "words must be at least 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(KLearnError, match=message):
        call()


@pytest.fixture
def files(tmp_path):
    """Monday's report as a folder, a text and two corpus files; Friday's with summaries of it."""
    (tmp_path / "read" / "march").mkdir(parents=True)
    (tmp_path / "read" / "march" / "monday.txt").write_text(MONDAY)
    (tmp_path / "read" / ".DS_Store").write_bytes(b"\0\xff")
    (tmp_path / "friday.txt").write_text(FRIDAY)
    pd.DataFrame({"document": [MONDAY]}).to_csv(tmp_path / "read.csv", index=False)
    Corpus("read", [Topic("monday", MONDAY, references=[BOMB])]).save(tmp_path / "read.jsonl")
    rows = {"topic": list("fmf"), "document": [FRIDAY, MONDAY, FRIDAY], "summary": [FERRY, FERRY, BOMB]}
    pd.DataFrame(rows).to_csv(tmp_path / "drafts.csv", index=False)


@pytest.mark.parametrize("history", ["read", "read/march/monday.txt", "read.csv", "read.jsonl"])
def test_the_commands_take_a_reader(history, run, files):
    assert run("summarize", "friday.txt", "--reader", history).splitlines() == [BOMB, SOLDIERS]
    table = pd.read_csv(io.StringIO(run("score", "drafts.csv", "--reader", history, "--format", "csv")))
    reader = Reader(MONDAY)
    ferry, bomb = reader.score([FERRY, BOMB], FRIDAY)
    assert table["score"].tolist() == pytest.approx([ferry, 0, bomb])
    assert table["novelty"].tolist() == pytest.approx([reader.novelty(FRIDAY), 0, reader.novelty(FRIDAY)])


def test_summarize_says_when_nothing_is_new(run, files, capsys):
    app(["summarize", "friday.txt", "--reader", "read", "--background", "friday.txt"], standalone_mode=False)
    assert capsys.readouterr() == ("", "There is nothing new here for this reader.\n")


@pytest.mark.parametrize(
    "command",
    [
        "score drafts.csv --prior robust",
        "score drafts.csv --terms",
        "score drafts.csv --alpha 0",
        "score drafts.csv --jobs 2",
        "summarize friday.txt --prior robust",
        "summarize friday.txt --seed 0",
    ],
)
def test_an_option_that_a_reader_has_no_use_for_is_named(command, run, files):
    with pytest.warns(KLearnWarning, match=f"{command.split()[2]} has no effect"):
        run(*command.split(), "--reader", "read")


def test_what_a_reader_cannot_use_is_named(run, files, tmp_path):
    with pytest.raises(KLearnError, match="--by system does not apply"):
        run("score", "drafts.csv", "--reader", "read", "--by", "system")
    with pytest.raises(KLearnError, match="neither a folder"):
        run("summarize", "friday.txt", "--reader", "raed")
    Corpus("news", [Topic("friday", FRIDAY, summaries=[BOMB], background=FRIDAY)]).save(tmp_path / "n.jsonl")
    with pytest.warns(KLearnWarning, match="backgrounds are not used: friday"):
        run("score", "n.jsonl", "--reader", "read")
    (tmp_path / "read" / "march" / "monday.txt").rename(tmp_path / "read" / "monday.pdf")
    with pytest.warns(KLearnWarning, match="holds no text"), pytest.warns(KLearnWarning, match="monday.pdf"):
        run("summarize", "friday.txt", "--reader", "read")
