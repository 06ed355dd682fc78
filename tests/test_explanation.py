import re

import pytest
from conftest import one_topic

from klearn_utils import Words, count, explain, score, score_summaries

SOURCE = "The café by the bridge cost 1200000 pounds, and the mayor did not pay. Ferries run in May."


def test_the_coloured_pieces_are_the_words_that_were_scored():
    text = "The caf&eacute; didn't<br>cost 1,200,000 <b>pounds</b>"
    [summary] = explain(one_topic(SOURCE, text), "t").summaries
    assert "".join(piece for piece, _ in summary.pieces) == text
    assert [piece for piece, effect in summary.pieces if effect] == [
        "caf&eacute;",
        "cost",
        "1,200,000",
        "pounds",
    ]


def test_each_summary_has_its_own_score_effects_and_missed_words():
    whole, less, other = score(one_topic(SOURCE, "mayor pay bridge", "mayor bridge", "ferries run"))["theta"]
    explained = explain(one_topic(SOURCE, "ferries run", "", "mayor pay bridge"), "t", missed=20).summaries
    by_system = {summary.system: summary for summary in explained}
    assert [by_system[system].theta for system in "123"] == pytest.approx([other, -float("inf"), whole])
    assert dict(by_system["3"].pieces)["pay"] == pytest.approx(whole - less)
    assert "ferries" in by_system["3"].missed and "ferries" not in by_system["1"].missed


def test_counts_are_explained_in_their_own_units():
    corpus, units = one_topic(SOURCE, "the mayor"), Words(keep_stop_words=True)
    assert explain(count(corpus, units), "t") == explain(corpus, "t", units=units) != explain(corpus, "t")


def test_the_source_is_not_counted_again_for_each_summary():
    seen = []

    class Watched(Words):
        def encode(self, texts):
            seen.extend(texts)
            return super().encode(texts)

    explain(one_topic(SOURCE, "mayor", "bridge", "ferries"), "t", units=Watched())
    assert seen.count(SOURCE) <= 2


@pytest.mark.parametrize("prior", ["uniform", "robust", "general"])
def test_the_missed_words_are_those_that_would_raise_the_score_most(town, prior):
    [summary] = explain(town, "bridge", prior, system="full", missed=3).summaries
    source, text = town.topic("bridge").documents, "".join(piece for piece, _ in summary.pieces)
    lacking = {
        word for word in re.findall("[a-z]+", source[0].lower()) if set(Words()(word)) - set(Words()(text))
    }
    raised = score_summaries([f"{text} {word}" for word in lacking], [source] * len(lacking), prior=prior)
    assert summary.gains == pytest.approx(sorted(raised - summary.theta, reverse=True)[:3])
    assert prior != "robust" or "said" not in summary.missed


def test_the_page_gives_the_rule_and_each_value_and_repeats_no_score(town):
    page = explain(town, "bridge", "robust", system="full")._repr_html_()
    assert "Higher is better" in page and "only if it is rare" in page
    assert "trusted_coverage" not in page
    assert re.search(r">Cracks</span><sub[^>]*>\+0\.\d\d</sub>", page)
