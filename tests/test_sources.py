import hashlib
import io
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from klearn_utils import count, load_corpus
from klearn_utils._support.errors import UnavailableError
from klearn_utils.data.downloads import SOURCES, fetch
from klearn_utils.data.judged import PlainUnpickler
from klearn_utils.evaluation.overlap import shared_articles, without_articles_of
from klearn_utils.reproduction.panels import domain_panel
from klearn_utils.reproduction.suites import OFFLINE, choose_suite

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
}  # fmt: skip


@pytest.mark.parametrize("name", TOPICS)
def test_each_corpus_loads_without_its_markup(downloads, name):
    corpus = load_corpus(name)
    assert len(corpus) == TOPICS[name]
    assert all(topic.references for topic in corpus) == (name != "blanc")
    text = " ".join(text for topic in corpus for text in (*topic.documents, *topic.references))
    assert not [
        mark
        for mark in ("NEWLINE_CHAR", "ARTICLE=>", "[SEP]", "{vocalsound}", "Summarize the above")
        if mark in text
    ]


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [("realsumm", "summeval", 2), ("realsumm", "cnndm", 1), ("summeval", "cnndm", 4)],
)
def test_articles_in_two_corpora_are_found(downloads, first, second, shared):
    corpus, other = load_corpus(first), load_corpus(second)
    assert len(shared_articles(corpus, [other])) == shared
    assert len(without_articles_of(corpus, [other])) == len(corpus) - shared


def test_no_domain_prior_is_scored_on_an_article_that_it_saw(realsumm):
    assert domain_panel({"cnndm": count("cnndm")}, realsumm).priors["cnndm"].training["topics"] == 194


def test_a_domain_made_of_the_targets_articles_is_held_out_by_fold():
    domain, target = (count(load_corpus(name).select(range(20))) for name in (OFFLINE.domains[0], "aclsum"))
    folds = domain_panel({"own": domain}, target).folds
    assert [(len(test.corpus), priors["own"].training["topics"]) for test, priors in folds] == [(5, 15)] * 4
