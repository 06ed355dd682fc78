import tracemalloc
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from conftest import needs_model
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from scipy.stats import spearmanr
from sumy.summarizers.lex_rank import LexRankSummarizer

from klearn_utils import Corpus, KLearnError, Topic, Words, count, fit, load_corpus, summarize
from klearn_utils.core import baselines
from klearn_utils.core.extraction import summarizers as extraction
from klearn_utils.core.extraction.summarizers import Pool
from klearn_utils.core.model.theta import theta
from klearn_utils.core.text.sentences import centrality
from klearn_utils.core.text.splitting import split_sentences
from klearn_utils.toolkit.evaluation.extract_metrics import MOVER_MODEL, mover_score, rouge_2

SYSTEMS = [
    extraction.lead,
    extraction.lexrank,
    extraction.icsi,
    extraction.kl_greedy,
    extraction.genetic_js,
    extraction.genetic_theta,
]
sentences = st.lists(st.sampled_from(["Rain", "Dam", "Road", "Flood", "The"]), min_size=1, max_size=7).map(
    " ".join
)


def within(pool, budget):
    every = np.array(list(product([False, True], repeat=len(pool.lengths))))[1:]
    return every[every @ pool.lengths <= budget]


def as_summaries(topic, pool, population):
    return count(
        Corpus(
            "x", [replace(topic, references=(), summaries=[" ".join(pool.lines(row)) for row in population])]
        )
    )


@pytest.mark.parametrize("system", SYSTEMS)
@given(st.lists(sentences, max_size=10), st.integers(1, 20))
def test_no_system_passes_its_budget_or_repeats_a_sentence(system, lines, budget):
    pool = Pool.of(Topic("t", ["\n\n".join(["Mayor", *lines, *lines])]))
    chosen = pool.lines(system(pool, budget))
    assert len(" ".join(chosen).split()) <= budget
    assert len(set(chosen)) == len(chosen)


@pytest.mark.parametrize("scoring", [{}, {"alpha": 2.0, "beta": 0.5}])
def test_the_population_objectives_are_the_librarys_scores(town, scoring):
    topic, prior = replace(town.topics[0], background=["The council said so."]), fit(town, **scoring)
    pool = Pool.of(topic)
    population = within(pool, 60)
    counts = as_summaries(topic, pool, population)
    assert extraction.theta_objective(pool, prior)(population) == pytest.approx(
        theta(counts, prior), abs=1e-5
    )
    assert extraction.js_objective(pool)(population) == pytest.approx(baselines.js(counts))


def test_icsi_is_exact(town):
    for topic in town:
        pool = Pool.of(topic)
        population = np.vstack([extraction.icsi(pool, 35), within(pool, 35)])
        values = baselines.icsi(as_summaries(topic, pool, population))
        assert values[0] == values.max()


def test_the_genetic_search_finds_the_brute_force_optimum(downloads):
    pools = [Pool.of(topic) for name in ("summeval", "cnndm") for topic in load_corpus(name)]
    pools = [pool for pool in pools if len(pool.sentences.texts) <= 15]
    prior, found = fit("xsum"), []
    for pool, budget in product(pools, (60, 100)):
        for objective in (extraction.theta_objective(pool, prior), extraction.js_objective(pool)):
            best = objective(within(pool, budget)).max()
            found.append(objective(extraction.evolve(objective, pool.lengths, budget)[None])[0] > best - 1e-5)
    assert len(pools) > 50
    assert np.mean(found) >= 0.95


def test_the_search_is_seeded():
    pool = Pool.of(load_corpus("aclsum").topics[0])
    first, again, other = (
        extraction.evolve(extraction.js_objective(pool), pool.lengths, 100, seed, generations=2)
        for seed in (1, 1, 2)
    )
    assert list(first) == list(again) != list(other)


def test_a_background_steers_the_summary_to_what_is_new():
    today = "Rain filled the river. Rain raised the river again. Divers found a bomb."
    assert "bomb" not in summarize(today, words=5)[0]
    assert summarize(today, words=5, background="Rain filled the river and raised it.") == [
        "Divers found a bomb."
    ]


def test_a_budget_too_small_for_any_sentence():
    with pytest.raises(KLearnError, match="No sentence fits in 2 words; the shortest has 4"):
        summarize("Rain filled the river.", words=2)


def test_rouge_2_agrees_with_rouge_score(town):
    class Tokenizer:
        def tokenize(self, text):
            return Words()(text)

    peer = RougeScorer(["rouge2"], tokenizer=Tokenizer())
    for topic in town:
        summaries, references = [s.text for s in topic.summaries], [*topic.references, *topic.documents]
        expected = [np.mean([peer.score(r, s)["rouge2"].recall for r in references]) for s in summaries]
        assert rouge_2(summaries, references) == pytest.approx(expected)


def test_lexrank_ranks_sentences_as_sumy_does():
    peer, agreement = LexRankSummarizer(), []
    for topic in load_corpus("aclsum").topics[:20]:
        texts = split_sentences(topic.documents[0])
        words = [Words()(text) for text in texts]
        graph = peer._create_matrix(words, peer.threshold, peer._compute_tf(words), peer._compute_idf(words))
        theirs = peer.power_method(graph, peer.epsilon)
        agreement.append(spearmanr(theirs, centrality(Words().encode(texts).matrix)).statistic)
    assert np.mean(agreement) > 0.9


def test_moverscore_is_one_for_a_copy_and_ranks_a_paraphrase_above_a_stranger(monkeypatch, tmp_path):
    needs_model(MOVER_MODEL)
    monkeypatch.setenv("KLEARN_CACHE", str(tmp_path))
    first, second = "The ferry sank near the harbour.", "Prices rose sharply."
    scores = mover_score(
        [[first, "A boat capsized close to port.", "Cats enjoy milk.", ""], [second]], [[first], [second]]
    )
    assert scores[1][0] == pytest.approx(1, abs=1e-5)
    assert list(scores[0]) == sorted(scores[0], reverse=True)


def test_lexrank_holds_far_less_than_a_number_for_each_pair_of_sentences():
    sentences = Words().encode([f"rain{n % 2} fell{n % 3}" for n in range(6000)]).matrix
    tracemalloc.start()
    central = centrality(sentences)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert central == pytest.approx(1 / 6000) and peak < 2 * 6000**2
