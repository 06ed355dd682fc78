import errno
import hashlib
import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest
from conftest import TOWN

from klearn_utils import Corpus, KLearnError, Topic, count, fit, load_corpus, score
from klearn_utils._support.errors import KLearnWarning
from klearn_utils._support.parallel import ordered_map
from klearn_utils._support.storage import atomic
from klearn_utils.toolkit.corpora.downloads import SOURCES, fetch
from klearn_utils.toolkit.methods import apply as streaming

IN_THREADS = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(streaming, "BATCH_CHARACTERS", 1_000)


@pytest.mark.parametrize("method", ["ms_u", "ms_d"])
def test_streaming_gives_the_prior_of_the_whole_corpus(town, small_batches, method):
    whole, one, two = fit(count(town), method), fit(TOWN, method, jobs=1), fit(TOWN, method, jobs=2)
    assert one.weights.equals(two.weights)
    assert one.weights.to_dict() == pytest.approx(whole.weights.to_dict())
    assert (one.words, one.counts, one.training) == (whole.words, whole.counts, whole.training)


@pytest.mark.parametrize("prior", ["uniform", "news"])
def test_streaming_gives_the_scores_of_the_whole_corpus(town, small_batches, prior):
    pd.testing.assert_frame_equal(score(TOWN, prior, jobs=2), score(count(town), prior), rtol=1e-12)


def test_a_workers_error_reaches_the_user(tmp_path, small_batches):
    (tmp_path / "c.csv").write_text(TOWN.read_text() + "last,a,b,1,x,y,of the\n")
    with pytest.raises(KLearnError, match="'last' hold no words"):
        fit(tmp_path / "c.csv", jobs=2)


def test_a_cluster_gives_the_same_prior_even_when_a_worker_is_lost(small_batches):
    from distributed import Client, LocalCluster

    corpus = load_corpus("aclsum_outcome").select(range(30))
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        victim = min(client.run(os.getpid).values())

        class Sabotaged(Corpus):
            def __iter__(self):
                for number, topic in enumerate(self.topics):
                    if number == 15 and armed:
                        os.kill(armed.pop(), signal.SIGKILL)
                    yield topic

        armed = []
        sabotaged = Sabotaged(corpus.name, corpus.topics)
        assert fit(sabotaged, scheduler=cluster.scheduler_address).weights.equals(fit(corpus, jobs=1).weights)
        armed.append(victim)
        assert fit(sabotaged, scheduler=cluster.scheduler_address).weights.equals(fit(corpus, jobs=1).weights)
        assert not armed
        assert score(TOWN, scheduler=cluster.scheduler_address).equals(score(TOWN, jobs=1))


@pytest.mark.parametrize("where", ["here", "processes", "cluster"])
def test_the_workers_give_one_warning_between_them(small_batches, where):
    from distributed import LocalCluster

    text = "El puente de la ciudad se cerró por las grietas que vieron los inspectores en el río. " * 12
    corpus = Corpus("es", [Topic(str(number), [text], ["El puente se cerró."]) for number in range(5)])
    with ExitStack() as stack:
        workers = {"jobs": 1 if where == "here" else 2}
        if where == "cluster":
            cluster = stack.enter_context(LocalCluster(n_workers=1, threads_per_worker=2, **IN_THREADS))
            workers = {"scheduler": cluster.scheduler_address}
        with pytest.warns(KLearnWarning, match="looks like spanish") as caught:
            fit(corpus, **workers)
    assert [each.category for each in caught].count(KLearnWarning) == 1


def test_a_scheduler_that_goes_away_is_one_message():
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, threads_per_worker=1, **IN_THREADS) as cluster:

        def items():
            yield from range(4)
            cluster.close()
            yield from range(4)

        with pytest.raises(KLearnError, match="went away"):
            list(ordered_map(abs, items(), scheduler=cluster.scheduler_address))


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left"), KLearnError)],
)
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, failure, raised):
    (tmp_path / "k.json").write_text("earlier")
    with pytest.raises(raised), atomic(tmp_path / "k.json") as scratch:
        scratch.write_text("half")
        raise failure
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"k.json": "earlier"}


def test_the_command_keeps_the_earlier_prior_when_the_disk_fills(tmp_path):
    (tmp_path / "k.json").write_text("earlier")
    command = ["sh", "-c", 'ulimit -f 2; exec "$@"', "sh", sys.executable, "-B", "-m", "klearn_utils"]
    result = subprocess.run(
        [*command, "fit", TOWN, "--out", "k.json"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (result.returncode, (tmp_path / "k.json").read_text()) == (2, "earlier")
    assert "earlier file is unchanged" in result.stderr


@pytest.mark.parametrize("status", [429, 503, None], ids=["429", "503", "reset"])
def test_a_download_outlives_one_failure_and_a_cut_off_copy(offline, monkeypatch, status):
    answers, content = [200, 200, status], b"the real file"

    class Flaky(BaseHTTPRequestHandler):
        def do_GET(self):
            if answer := answers.pop():
                self.send_response(answer)
                self.end_headers()
                self.wfile.write(content)

    files = {"f.txt": hashlib.sha256(content).hexdigest()}
    monkeypatch.setitem(SOURCES, "toy", {"repo": "r", "commit": "c", "files": files})
    with HTTPServer(("127.0.0.1", 0), Flaky) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("KLEARN_MIRROR", f"http://127.0.0.1:{server.server_port}")
        fetch("toy")[0].write_bytes(content[:5])
        assert fetch("toy")[0].read_bytes() == content and not answers
        server.shutdown()
