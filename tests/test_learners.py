from dataclasses import replace

import numpy as np
import pytest
import torch
from conftest import needs_model, one_topic
from scipy import optimize, sparse
from scipy.special import rel_entr, softmax

from klearn_utils import (
    Corpus,
    KLearnError,
    Summary,
    Topic,
    Words,
    count,
    cross_validate,
    fit,
    load_prior,
    score,
)
from klearn_utils._support.errors import UnavailableError
from klearn_utils.core.learners import losses
from klearn_utils.core.learners.examples import Pairs
from klearn_utils.core.learners.gradient import within_one_standard_error
from klearn_utils.core.text.counts import distributions
from klearn_utils.reproduction.experiments import start_here as simulation
from klearn_utils.reproduction.experiments.table2_known_unknown import Topics
from klearn_utils.toolkit.encoders.embeddings import SENTENCE_MODEL
from klearn_utils.toolkit.methods.registry import LEARNERS
from klearn_utils.toolkit.scorers.term_values import FAMILY, LEXICAL

PAIRS = Corpus(
    "pairs",
    [
        Topic("1", ["rain rain rain dam flood road"], ["dam flood", "dam road rain"]),
        Topic("2", ["rain rain flood flood road dam"], ["flood road road"]),
    ],
)
PLANTED = simulation.plant_prior()


@pytest.fixture(scope="module")
def world():
    return count(simulation.simulate(PLANTED, 200))


@pytest.mark.parametrize("method", ["ms_u", "ms_d"])
def test_a_closed_form_is_the_numerical_optimum_of_eq_3(method):
    counts, gamma = count(PAIRS), 3.0
    s, d = distributions(counts.texts).toarray(), distributions(counts.sources).toarray()[counts.topic]
    # MS|U's derivation drops a factor 1/V, so its penalty is references x V x gamma.
    p, weight = (np.full_like(s, 1 / s.shape[1]), gamma * s.shape[1]) if method == "ms_u" else (d, gamma)
    result = optimize.minimize(
        lambda k: weight * rel_entr(p, softmax(k)).sum() - rel_entr(s, softmax(k)).sum(), np.zeros(4)
    )
    prior = fit(counts, method, gamma=gamma, **({"clip": False} if method == "ms_d" else {}))
    assert prior.probabilities(counts.vocabulary) == pytest.approx(softmax(result.x), abs=1e-5)


def test_clipped_ms_d_by_hand():
    prior = fit(Corpus("toy", [Topic("1", ["rain rain rain dam"], ["dam"])]), "ms_d")
    assert prior.weights.to_dict() == pytest.approx({"dam": 0.002 / 1.504, "rain": 1.502 / 1.504})
    assert prior.unseen == pytest.approx(0.002 / 1.504)


def test_unclipped_ms_d_refuses_a_gamma_below_the_largest_ratio():
    with pytest.raises(KLearnError, match="gamma must be above 2"):
        fit(PAIRS, "ms_d", clip=False, gamma=1)


def test_the_losses_pass_gradcheck():
    design = sparse.random_array((10, 6), density=0.5, rng=0, format="csr")
    k, extra, human = (
        torch.rand(n, dtype=torch.double, generator=torch.Generator().manual_seed(n)) for n in (6, 2, 10)
    )
    rows = torch.arange(5)
    for loss in (
        lambda s, e: losses.preference_loss(s, rows, rows + 5, human[:5]),
        lambda s, e: losses.regression_loss(s, e[0], e[1], human, human),
        lambda s, e: losses.choice_loss(s.view(2, 5), human[:2]),
    ):
        inputs = (k.requires_grad_(), extra.requires_grad_())
        assert torch.autograd.gradcheck(lambda k, e, loss=loss: loss(losses.product(design, k), e), inputs)


@pytest.mark.parametrize(
    ("method", "least"), [("ms_u", 0.6), ("ms_d", 0.6), ("pm", 0.6), ("hreg", 0.95), ("hpl", 0.95)]
)
def test_the_planted_k_is_recovered(world, method, least):
    assert simulation.recovery(fit(world, method), PLANTED) > least


@pytest.mark.parametrize("method", ["pm", "hreg", "hpl"])
def test_mini_batches_reach_the_same_prior(world, method):
    whole, batched = (fit(world, method, penalty=0.03, batch_size=size) for size in (None, 50))
    assert np.corrcoef(np.log(whole.weights), np.log(batched.weights))[0, 1] > 0.99


@pytest.mark.parametrize("method", ["ms_u", "ms_d", "pm"])
def test_learners_from_references_never_see_a_summary_or_a_score(town, method):
    bare = Corpus(town.name, [replace(topic, summaries=()) for topic in town])
    assert fit(town, method).weights.to_dict() == pytest.approx(fit(bare, method).weights.to_dict())


def test_hreg_ignores_the_scale_of_the_scores(town):
    counts = count(town)
    first, second = (
        fit(each, "hreg", penalty=0.1) for each in (counts, counts.with_human(100 * counts.human + 7))
    )
    assert first.weights.to_numpy() == pytest.approx(second.weights.to_numpy(), rel=1e-3)


@pytest.mark.filterwarnings("ignore:One topic is too few")
def test_pairs_are_sampled_in_a_topic_with_thousands_of_summaries():
    random = np.random.default_rng(0)
    draws = random.choice(["rain", "dam", "road"], (5_000, 4))
    summaries = [Summary(" ".join(words), score=-float(sum(words == "rain"))) for words in draws]
    counts = count(Corpus("big", [Topic("1", ["rain dam road"], summaries=summaries)]))
    pairs = Pairs.of(counts)
    assert len(pairs.better) == 50_000
    assert (counts.human[pairs.better] > counts.human[pairs.worse]).all()
    assert fit(counts, "hpl").weights.idxmax() == "rain"


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("hpl", r"human scores.*'t'"),
        ("ms_d", r"references.*'t'"),
        ("pm", r"references.*'t'"),
        ("js", "no prior"),
    ],
)
def test_missing_data_is_named(method, message):
    with pytest.raises(KLearnError, match=message):
        fit(one_topic("rain dam", "dam"), method)


def test_lda_topics_go_through_the_same_learners(town, monkeypatch, tmp_path):
    monkeypatch.setenv("KLEARN_CACHE", str(tmp_path))
    lda = Topics.train([topic.documents[0] for topic in town], Words(), topics=5)
    result = cross_validate(town, LEARNERS, units=lda)
    assert list(result.priors["hpl"][0].weights.index) == list(lda.names)
    assert np.isfinite(result.scores).all(axis=None)
    with pytest.raises(KLearnError, match=r"lda units.*english"):
        score(town, result.priors["hpl"][0], units=Words())


@pytest.mark.parametrize("method", ["hpl_plus", "hpl_embed"])
def test_a_learned_scorer_splits_into_terms_and_survives_its_file(town, tmp_path, method):
    if method == "hpl_embed":
        needs_model(SENTENCE_MODEL)
    prior = fit(town.select(range(6)), method, frequencies="corpus")
    prior.save(tmp_path / "k.json")
    three, every = score(town, prior), score(town, tmp_path / "k.json", terms=True)
    assert list(every)[3:] == list(FAMILY if method == "hpl_embed" else LEXICAL)
    for table in (three, every):
        assert table.iloc[:, 3:].sum(axis=1).to_numpy() == pytest.approx(three["theta"])
    assert score(town.select([7]), prior)["theta"].to_numpy() == pytest.approx(three["theta"][-4:])
    assert set(three["system"][three.groupby("topic")["theta"].idxmax()]) == {"full"}
    with pytest.raises(KLearnError, match="learned its own weights"):
        score(town, prior, alpha=2)


@pytest.mark.parametrize("prior", ["news", "general"])
def test_a_shipped_scorer_rewards_neither_shuffling_nor_repeating_nor_invention(town, prior):
    source, summary = town.topic("bridge").documents[0], "Inspectors found cracks in two of its stone arches."
    spoiled = [" ".join(sorted(summary.split())), f"{summary} {summary}"]
    real, *others = score(one_topic(source, summary, *spoiled), prior)["theta"]
    assert max(others) <= real
    faithful, invented = score(one_topic(source, summary, summary.replace("stone", "iron")), prior)[
        "relevance"
    ]
    assert invented < faithful


def test_a_missing_model_says_what_to_do(town, tmp_path):
    with pytest.raises(UnavailableError, match="name a folder"):
        fit(town, "hpl_embed", model=str(tmp_path), frequencies="corpus")


@pytest.mark.parametrize("name", ["news", "general"])
def test_a_shipped_prior_is_what_its_recipe_builds(downloads, town, name):
    from scripts.build_priors import RECIPES, build

    shipped, rebuilt = load_prior(name), build(RECIPES[name])
    ours, theirs = ([each["sha256"] for each in prior.training["sources"]] for prior in (shipped, rebuilt))
    assert ours == theirs
    # The files stay as released, while the tokeniser has since been corrected.
    assert score(town, shipped)["theta"].corr(score(town, rebuilt)["theta"]) > 0.99


def test_fit_takes_a_seed_for_any_method(town):
    assert fit(town, "ms_d", seed=5).weights.equals(fit(town, "ms_d").weights)
    assert fit(town, "pm", seed=5, penalty=0.1).settings["seed"] == 5
    with pytest.raises(KLearnError, match="seed must be at least 0"):
        fit(town, "ms_d", seed=-1)


@pytest.mark.filterwarnings("ignore:ms_d leaves out")
def test_a_topic_without_references_adds_no_counts():
    corpus = Corpus("c", [Topic("1", ["flood dam"], ["dam"]), Topic("2", ["zebra flood"])])
    assert fit(corpus, "ms_d").counts == {"dam": 2, "flood": 1}


@pytest.mark.parametrize(
    ("behind", "chosen"),
    [
        (
            [[0.3, 0.3, 0.3, 0.2], [0.3, -0.2, 0.2, -0.1], [0, 0, 0, 0]],
            1,
        ),  # 0.05 behind, with an error of 0.12
        ([[0.3, 0.3, 0.3, 0.2], [0.05, 0.05, 0.06, 0.04], [0, 0, 0, 0]], 2),  # as far behind, on every topic
        ([[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], 0),
    ],
)
def test_the_strongest_penalty_within_one_standard_error_of_the_best_is_chosen(behind, chosen):
    ease_of_topics = np.array([0.9, -0.5, 0.1, 0.4])  # the error is paired, so this spread must not count
    assert within_one_standard_error(ease_of_topics - np.array(behind)) == chosen


def test_hpls_penalty_stays_within_tenfold_across_folds(realsumm):
    penalties = [prior.settings["penalty"] for prior in cross_validate(realsumm, "hpl").priors["hpl"]]
    assert max(penalties) / min(penalties) < 10.01


def test_every_untied_pair_is_listed_in_topics_of_any_size():
    scores = [[1, 0], [2, 2, 1, 0], [0, 1], [3, 1, 2]]
    topics = [
        Topic(str(n), ["rain"], summaries=[Summary("rain", score=each) for each in own])
        for n, own in enumerate(scores)
    ]
    pairs = Pairs.of(count(Corpus("uneven", topics)))
    assert pairs.better.tolist() == [0, 2, 2, 3, 3, 4, 7, 8, 8, 10]
    assert pairs.worse.tolist() == [1, 4, 5, 4, 5, 5, 6, 9, 10, 9]
    assert pairs.weight == pytest.approx([1, *[1 / 5] * 5, 1, *[1 / 3] * 3])
