import warnings

import pandas as pd
import pytest
import tac_archives

from klearn_utils import KLearnError
from klearn_utils._support.errors import KLearnWarning
from klearn_utils.toolkit.corpora import tac


@pytest.fixture
def folder(tmp_path):
    return tac_archives.write(tmp_path / "tac")


@pytest.mark.filterwarnings("ignore:TAC-.* differs from the published data")
@pytest.mark.parametrize("year", [2008, 2009])
def test_documents_summaries_scores_and_assessors(folder, tmp_path, year):
    topics = tac.load_tac(folder, year)
    first = topics[0]
    assert topics == tac.load_tac(tac_archives.write(tmp_path / "unpacked", packed=False), year)
    assert (len(topics), first.id, len(first.documents), len(first.references)) == (
        6,
        f"D0{year % 10}01-A",
        2,
        4,
    )
    assert [summary.system for summary in first.summaries] == list("123456ABCD")
    assert [summary.score for summary in first.summaries[1::5]] == [0.1, 0.65]
    assert first.summaries[0].ratings == {f"C{year % 10}": 0.05}
    assert "Headline" not in first.documents[0]
    assert first.documents[1].startswith("Fish & chips & peas < 5 caf\ufffd.")
    assert "<B>" not in first.documents[1]


@pytest.mark.filterwarnings("ignore:TAC-.* differs from the published data")
def test_set_b_has_set_a_as_its_background(folder):
    earlier, later = tac.load_tac(folder, 2008, "A")[0], tac.load_tac(folder, 2008, "B")[0]
    assert later.background == earlier.documents != later.documents


@pytest.mark.filterwarnings("ignore:TAC-.* differs from the published data")
def test_options(folder):
    [first, *_] = tac.load_tac(
        folder, 2009, exclude_systems=["2", "3"], assessor_column=5, score_humans=False
    )
    assert [(s.system, s.ratings) for s in first.summaries] == [
        (str(n), {"A9": n / 10}) for n in (1, 4, 5, 6)
    ]


def test_other_counts_and_means_draw_a_warning_and_the_published_ones_do_not(folder, monkeypatch):
    with pytest.warns(KLearnWarning, match=r"6 topics, not 48.*mean Pyramid of 1 0\.100, not 0\.265"):
        tac.load_tac(folder, 2008)
    monkeypatch.setitem(tac._TOPICS, 2008, 6)
    monkeypatch.setitem(tac._PUBLISHED_MEANS, (2008, "AB"), {"1": 0.1005, "A": 0.65})
    with warnings.catch_warnings(record=True, action="always") as caught:
        tac.load_tac(folder, 2008)
    assert not any(word in str(caught[0].message) for word in ("topics", "Pyramid"))


def test_a_missing_or_damaged_archive_is_named(folder):
    documents = folder / "TAC2008_Summarization_Documents.tgz"
    documents.write_bytes(documents.read_bytes()[:500])
    with pytest.raises(KLearnError, match=r"Documents\.tgz is damaged"):
        tac.load_tac(folder, 2008)
    documents.unlink()
    with pytest.raises(KLearnError, match=r"add TAC2008_Summarization_Documents\.tgz"):
        tac.load_tac(folder, 2008)


@pytest.mark.slow
def test_every_notebook_runs_on_the_tac_suite(folder, klearn, offline, tmp_path):
    quick = ["-p", "n_runs", 2, "-p", "n_seeds", 1, "-p", "n_resamples", 4, "-p", "n_draws", 2]
    result = klearn("reproduce", "--suite", "tac", "--out", "run", *quick, KLEARN_TAC_DIR=str(folder))
    figures = tmp_path / "run" / "figures"
    assert result.stderr.count(": ok") == 15
    assert "differs from the published data" in result.stderr
    assert {"tac2008", "tac2008_systems+tac2009_systems"} <= set(
        pd.read_csv(figures / "table1.csv")["corpus"]
    )
    assert pd.read_csv(figures / "importance_table.csv")["update"].count() == 11
    assert not pd.read_csv(figures / "claims.csv")["reason"].str.contains("licensed").any()
