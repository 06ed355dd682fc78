"""A user's own metrics, methods, criteria and preferences, in Table 1."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from conftest import TOWN
from rouge_score.rouge_scorer import RougeScorer

from klearn_utils import (
    Corpus,
    KLearnError,
    Summary,
    Topic,
    average,
    count,
    cross_validate,
    evaluate,
    fit,
    load_corpus,
)
from klearn_utils._support.errors import KLearnWarning
from klearn_utils._support.storage import EXAMPLES
from klearn_utils._support.tables import to_csv
from klearn_utils.core.corpus import pool
from klearn_utils.reproduction.figures import parts as plots
from klearn_utils.reproduction.figures.table1 import table1_intervals
from klearn_utils.toolkit.evaluation.extract_metrics import mover_score
from klearn_utils.toolkit.evaluation.presentation import short_labels
from klearn_utils.toolkit.methods.registry import METHODS, Method

FEW_SYSTEMS = pytest.mark.filterwarnings("ignore:.* has only [34] systems")


def frame(**metrics):
    """Six topics of three summaries, which people rate 1, 2 and 3, and the longer the worse."""
    rows = pd.DataFrame(
        {"topic": np.repeat(list("abcdef"), 3), "system": list("xyz") * 6, "score": [1, 2, 3] * 6}
    )
    texts = {
        "summary": ["rain " * (4 - n) for n in rows["score"]],
        "document": "rain dam road " + rows["topic"],
    }
    return rows.assign(**texts, **{name: np.resize(values, 18) for name, values in metrics.items()})


def taus(*arguments, **options):
    return evaluate(*arguments, **options).set_index("method")["tau"].to_dict()


def test_metrics_are_rows_beside_any_methods():
    rows = frame(good=[1, 2, 3], tiny=[1e-30, 3e-30, 2e-30])
    assert taus(rows, metrics="good,tiny") == pytest.approx({"good": 1, "tiny": 1 / 3})
    assert taus(rows, "length", metrics=["good"]) == {"length": -1, "good": 1}
    assert taus(count(frame()), metrics_file=rows[["topic", "system", "good"]][::-1]) == {"good": 1}


def test_neither_a_metric_nor_rouge_is_a_baseline_whatever_its_name():
    rows = frame(js=[1, 2, 3], length=[1, 2, 3]).assign(reference="rain rain dam")
    table = evaluate(rows, "length,rouge1", metrics="js,length")
    assert list(table["method"]) == ["length", "rouge1", "js", "length (yours)"]
    assert list(table["kind"]) == ["baseline", "uses references", "your metric", "your metric"]
    assert set(table["best_baseline"]) == {"length"}
    assert evaluate(rows, metrics="js")["best_baseline"][0] is None


@pytest.mark.parametrize("level", ["topic", "system"])
@FEW_SYSTEMS
def test_a_gain_over_a_negative_baseline_says_so_in_every_format(town, level):
    def formats(result):
        return to_csv(result.table()), repr(result), result.latex().replace("\n", " ")

    result = cross_validate(frame(good=[1, 2, 3]), "length", metrics="good", level=level)
    assert result.table()["gain"][1] == pytest.approx(2)
    assert all("negatively" in text for text in formats(result))
    assert not any("negatively" in text for text in formats(cross_validate(town, "length,js", level=level)))


def test_latex_marks_what_is_significant_and_keeps_names_as_text():
    rows = frame(**{"=50%_a&b": [1, 2, 3], "same": [3, 2, 1]})
    result = cross_validate(rows, "length", metrics=["=50%_a&b", "same"])
    assert r"=50\%\_a\&b & 1.000 & (1.000, 1.000) & +2.000{*}{*} \\" in result.latex()
    assert r"same & -1.000 & (-1.000, -1.000) & +0.000 \\" in result.latex()
    assert "\n'=50%_a&b," in to_csv(result.table())


def test_a_gap_leaves_out_that_summary_alone_for_every_method():
    rows = frame(gappy=[1.0, 2, 3], full=[1, 2, 3])
    rows.loc[0, ["gappy", "full"]] = np.nan, 9
    rows.loc[4, "score"] = np.nan
    with pytest.warns(KLearnWarning, match="1 of 17 rated summaries lack a score from gappy.*a/x"):
        result = cross_validate(rows, metrics="gappy,full")
    assert (
        result.table()[["tau", "topics", "summaries", "of_summaries"]].to_numpy().tolist()
        == [[1, 6, 16, 18]] * 2
    )
    assert "2 of 18 summaries" in repr(result)


@pytest.mark.parametrize("level", ["topic", "system"])
@FEW_SYSTEMS
def test_a_constant_metric_gets_zero_and_a_warning(level):
    with pytest.warns(KLearnWarning, match="same score.*flat"):
        assert taus(frame(flat=[0.1]), metrics="flat", level=level, coefficient="pearson") == {"flat": 0}


def test_a_method_of_the_users_own_may_have_gaps_and_is_drawn(monkeypatch):
    monkeypatch.setitem(METHODS, "mine", Method("Mine $x$", lambda counts: [np.nan, *counts.human[1:]]))
    with pytest.warns(KLearnWarning, match="1 of 18 rated summaries lack a score from mine"):
        result = cross_validate(frame(), "length,mine")
    table = result.table()
    assert (table["tau"][1], table["topics"][1], table["kind"][1]) == (1, 6, "untrained")
    assert "Mine $x$" in [text.get_text() for text in table1_intervals(table).axes[0].get_yticklabels()]
    monkeypatch.undo()
    assert result.table()["tau"][1] == 1
    plt.close()


@pytest.mark.parametrize("corpora", [1, 2, 7])
def test_the_interval_plot_clips_no_long_name(corpora):
    rows = pd.DataFrame(
        {"method": ["uniform", "hpl", "my metric"], "tau": 0.2, "tau_low": np.nan, "tau_high": 0.3}
    )
    with plots.paper_style():
        figure = table1_intervals(
            pd.concat(rows.assign(corpus=f"{n}" + "newsroom_annotated_summaries_24") for n in range(corpora))
        )
        figure.draw_without_rendering()
        titles = [ax.title.get_window_extent() for ax in figure.axes]
    assert len(titles) == corpora
    assert all(
        figure.bbox.count_contains(box.corners()) == 4 and box.count_overlaps(titles) == 1 for box in titles
    )
    plt.close(figure)


@pytest.mark.parametrize("n", ["rouge1", "rouge2"])
@pytest.mark.filterwarnings("ignore:Each of . summaries in x has (almost nothing|no units)")
def test_rouge_is_rouge_scores_recall_and_never_against_itself(town, n):
    references = [
        "The dying skies didn't clear; café news, 1,200 ties.",
        "It was generously flying and lying.",
    ]
    texts = [
        references[0],
        "it was",
        "Dies sky didn't CLEAR caf 200 tie, generous fly lie",
        "",
        "and and lying lying",
    ]
    toy = Topic("toy", "rain", references, [Summary(text, score=i) for i, text in enumerate(texts)])
    result, scorer = cross_validate(Corpus("x", [toy, *town]), n), RougeScorer([n], use_stemmer=True)
    summaries = result.counts.summaries()
    expected = [
        np.mean(
            [
                scorer.score(each, text)[n].recall
                for each in result.counts.corpus.topics[i].references
                if each != text
            ]
        )
        for i, text in zip(summaries.topic, summaries.rows["text"], strict=True)
    ]
    assert list(result.scores[n][summaries.rows.index]) == pytest.approx(expected)


def test_a_criterion_picks_the_human_scores():
    path = EXAMPLES / "town_criteria.csv"
    assert taus(path, metrics="clarity", criterion="relevance")["clarity"] < 1
    assert taus(path, "length", criterion="relevance") == taus(TOWN, "length")
    assert taus(path, "length", criterion="clarity") != taus(TOWN, "length")


def test_preferences_get_pairwise_accuracy_with_a_tie_as_half(town):
    pairs = pd.DataFrame(
        {"chosen": ["rain dam", "dam road", "rain", "dam"], "rejected": ["rain", "dam", "rain dam", "road"]}
    )
    table = evaluate(pairs.assign(document=[f"rain dam road {n}" for n in range(4)]), "length")
    assert table["accuracy"][0] == 2.5 / 4
    assert "accuracy" not in evaluate(town, "length")


@FEW_SYSTEMS
def test_the_parts_of_a_pooled_corpus_do_not_share_their_systems():
    rows = frame(m=[1, 2, 3])
    years = [
        replace(load_corpus(part, metrics="m"), name=name)
        for name, part in (("a", rows), ("b", rows.assign(score=rows["score"] + 9, m=rows["m"] - 9)))
    ]
    assert taus(pool(years), metrics="m", level="system") == pytest.approx({"m": (6 - 9) / 15})


def test_two_evaluations_pool(town):
    halves = [replace(town.select(range(start, 8, 2)), name=f"half{start}") for start in (0, 1)]
    parts, whole = [cross_validate(half, "length,js") for half in halves], count(pool(halves))
    pooled = replace(
        parts[0],
        counts=whole,
        scores=pd.concat([part.scores for part in parts]).set_axis(whole.rows.index),
        taus=pd.concat([part.taus for part in parts]).set_axis([topic.id for topic in whole.corpus]),
    )
    pd.testing.assert_frame_equal(pooled.table(), evaluate(whole, "length,js"))


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (frame(), {"level": "corpus"}, "No level 'corpus'. Choose from topic, system"),
        (frame(), {"coefficient": "tau"}, "Choose from kendall, spearman, pearson"),
        (frame(), {"methods": "rouge2"}, "references, and dataframe has none"),
        (frame(a=[1]), {"metrics": "a", "alpha": 2}, "alpha does not apply to a"),
        (frame(a=[1, np.nan, np.nan]), {"metrics": "a"}, "Too few rated summaries have a score from a"),
        (frame().drop(columns="system"), {"level": "system"}, "needs each summary's `system`"),
        (frame().query("system != 'x'"), {"level": "system"}, "needs 3 systems.*y, z"),
        (frame().query("system == 'x'"), {}, "Each topic has one scored summary"),
    ],
)
def test_a_mistake_gets_a_message_that_names_it(rows, options, message):
    with pytest.raises(KLearnError, match=message):
        evaluate(rows, **options)


def test_coverage_is_untrained():
    assert evaluate(frame(), "coverage", frequencies="corpus")["kind"].tolist() == ["untrained"]


def test_a_lone_baseline_has_no_note_on_gains():
    assert "gain" not in repr(cross_validate(frame(), "length"))


def test_a_refusal_names_the_way_round():
    rows = frame(mine=[1, 2, 3])
    pairs = rows[["document", "summary"]].rename(columns={"summary": "chosen"}).assign(rejected="dam")
    for mistake, advice in (
        (lambda: evaluate(rows, "mine"), "--metrics"),
        (lambda: evaluate(load_corpus(rows), metrics="mine"), "load_corpus"),
        (lambda: evaluate(load_corpus(rows), criterion="mine"), "load_corpus"),
        (lambda: evaluate(rows, metrics_file=rows[["topic", "mine"]]), "has no column 'system'"),
        (lambda: evaluate(pairs, "length", level="system"), "preferences"),
        (lambda: fit(pairs), "hpl"),
        (lambda: average(["news", "general"]), "load_prior"),
        (lambda: mover_score(["Rain fell."], ["Rain fell."]), "for each topic"),
    ):
        with pytest.raises(KLearnError, match=advice):
            mistake()


@pytest.mark.parametrize("ending", ["_f1_rescaled_baseline", "", "_" + "x" * 40])
def test_long_names_that_differ_in_the_middle_get_distinct_labels(ending):
    large, base = short_labels([f"bertscore_roberta_{size}{ending}" for size in ("large", "base")])
    assert "large" in large and "base" in base
