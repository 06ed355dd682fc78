import hashlib
import io
import pickle
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from klearn_utils import count, load_corpus
from klearn_utils._support.errors import UnavailableError
from klearn_utils.reproduction.study.panels import domain_panel
from klearn_utils.reproduction.study.suites import OFFLINE, choose_suite
from klearn_utils.toolkit.corpora.catalog import BUILT_IN
from klearn_utils.toolkit.corpora.downloads import SOURCES, fetch
from klearn_utils.toolkit.corpora.judged import PlainUnpickler
from klearn_utils.toolkit.corpora.overlap import shared_articles

CONTENT = b"the real file" * 1000


@pytest.fixture
def served(tmp_path, monkeypatch, offline):
    """The file that a server on loopback offers for the source `toy`."""
    (tmp_path / "r" / "c").mkdir(parents=True)
    pin = {"repo": "r", "commit": "c", "files": {"f.txt": hashlib.sha256(CONTENT).hexdigest()}}
    monkeypatch.setitem(SOURCES, "toy", pin)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("KLEARN_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        yield tmp_path / "r" / "c" / "f.txt"
        server.shutdown()


@pytest.mark.parametrize("wrong", [b"<html>Please log in</html>", CONTENT[:500]], ids=["web page", "cut off"])
def test_a_bad_download_is_named_is_not_cached_and_can_be_retried(served, tmp_path, wrong):
    served.write_bytes(wrong)
    with pytest.raises(
        UnavailableError, match=rf"f\.txt.*{hashlib.sha256(CONTENT).hexdigest()}.*wrong checksum"
    ):
        fetch("toy")
    assert not [path for path in (tmp_path / "KLEARN_CACHE").rglob("*") if path.is_file()]
    served.write_bytes(CONTENT)
    assert fetch("toy")[0].read_bytes() == CONTENT
    served.unlink()
    assert fetch("toy")[0].read_bytes() == CONTENT


def test_runs_can_share_a_cache(served):
    served.write_bytes(CONTENT)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: fetch("toy")[0].read_bytes(), range(4))) == {CONTENT}


def test_without_downloads_auto_says_why_it_is_offline_and_open_refuses(offline):
    suite = choose_suite("auto")
    assert suite.name == "offline"
    assert "could not be fetched" in suite.note
    with pytest.raises(UnavailableError, match="KLEARN_MIRROR"):
        choose_suite("open")


def test_a_pickle_can_name_no_class():
    with pytest.raises(pickle.UnpicklingError):
        PlainUnpickler(io.BytesIO(pickle.dumps(range(3)))).load()


TOPICS = {
    "realsumm": 100, "summeval": 100, "newsroom": 60, "summeval_op": 32, "blanc": 200, "cnndm": 195, "xsum": 1000,
    "multinews": 200, "neus": 614, "timelines": 101, "yelp": 100, "ami": 40, "pubmed": 50, "scitldr": 618,
    "aclsum": 250, "bva": 117, "contracts": 446, "dialogsum": 500, "squality": 52, "clinical": 1201,
    "rose_protocol": 100, "mts_dialog": 100, "squality_eval": 100, "goyal": 200, "opinpref": 940, "mucsum": 30,
}  # fmt: skip


@pytest.mark.parametrize("name", TOPICS)
def test_each_corpus_loads_without_its_markup(downloads, name):
    corpus = load_corpus(name)
    assert len(corpus) == TOPICS[name]
    assert all(topic.references for topic in corpus) == (name not in ("blanc", "goyal", "opinpref"))
    text = " ".join(text for topic in corpus for text in (*topic.documents, *topic.references))
    assert not [
        mark
        for mark in ("NEWLINE_CHAR", "ARTICLE=>", "[SEP]", "{vocalsound}", "Summarize the above")
        if mark in text
    ]


@pytest.mark.parametrize(
    ("name", "summaries", "raters"),
    [
        ("rose_protocol", 12, 0),
        ("mts_dialog", 4, 0),
        ("squality_eval", 3, 4),
        ("goyal", 3, 3),
        ("opinpref", 2, 0),
        ("mucsum", 6, 3),
    ],
)
def test_every_summary_is_scored_and_raters_are_kept(downloads, name, summaries, raters):
    corpus = load_corpus(name)
    assert {sum(each.score is not None for each in topic.summaries) for topic in corpus} == {summaries}
    assert len(corpus.annotators) == raters


def scores_of(corpus):
    return [tuple(summary.score for summary in topic.summaries) for topic in corpus]


@pytest.mark.parametrize(
    "name", ["summeval", "newsroom", "summeval_op", "rose_protocol", "mts_dialog", "squality_eval"]
)
def test_each_criterion_gives_scores_of_its_own(downloads, name):
    scores = [tuple(scores_of(load_corpus(name, criterion=each))) for each in BUILT_IN[name].criteria]
    assert len(set(scores)) == len(scores) > 2
    assert scores[0] == tuple(scores_of(load_corpus(name)))


def test_mts_dialog_joins_its_tables_by_row_and_higher_is_always_better(downloads):
    recall, kept = (
        scores_of(load_corpus("mts_dialog", criterion=c)) for c in ("FactualRecall", "OmissionRate")
    )
    assert sum(len(set(scores)) == 1 for scores in recall) == 26
    assert recall[0][0] == kept[0][0] == 0.125


def test_a_storys_questions_share_a_fold_and_the_rated_answer_is_no_reference(downloads):
    corpus = load_corpus("squality_eval")
    assert len({topic.group for topic in corpus}) == 20
    assert {len(topic.references) for topic in corpus} == {3}
    assert not any(each.text in topic.references for topic in corpus for each in topic.summaries)


def test_votes_and_preferences_become_shares_of_wins(downloads):
    topics = load_corpus("goyal")
    votes = {tuple(sorted(each.ratings["vote 1"] for each in topic.summaries)) for topic in topics}
    assert votes <= {(0, 0.5, 1), (0, 0.75, 0.75), (0.25, 0.25, 1), (0.5, 0.5, 0.5)}
    assert [each.ratings["vote 1"] for each in topics.topics[0].summaries] == [1, 0, 0.5]
    assert Counter(scores_of(load_corpus("opinpref"))) == {(1, 0): 462, (0, 1): 478}


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("realsumm", "summeval", 2),
        ("realsumm", "cnndm", 1),
        ("summeval", "cnndm", 4),
        ("rose_protocol", "realsumm", 2),
    ],
)
def test_articles_in_two_corpora_are_found(downloads, first, second, shared):
    corpus, other = load_corpus(first), load_corpus(second)
    assert len(shared_articles(corpus, [other])) == shared


def test_no_domain_prior_is_scored_on_an_article_that_it_saw(realsumm):
    assert domain_panel({"cnndm": count("cnndm")}, realsumm).priors["cnndm"].training["topics"] == 194


def test_a_domain_made_of_the_targets_articles_is_held_out_by_fold():
    domain, target = (count(load_corpus(name).select(range(20))) for name in (OFFLINE.domains[0], "aclsum"))
    folds = domain_panel({"own": domain}, target).folds
    assert [(len(test.corpus), priors["own"].training["topics"]) for test, priors in folds] == [(5, 15)] * 4
