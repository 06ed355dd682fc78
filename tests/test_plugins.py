"""A researcher's own method or corpus, from its file to Table 1; and priors as rows beside it."""

import hashlib
import io

import pandas as pd
import pytest
from conftest import TOWN

from klearn_utils import (
    CORPORA,
    METHODS,
    KLearnError,
    Method,
    Words,
    average,
    count,
    cross_validate,
    evaluate,
    fit,
    load_plugin,
    load_prior,
    score,
)
from klearn_utils._support.errors import KLearnWarning
from klearn_utils._support.storage import EXAMPLES, PROJECT
from klearn_utils.core.baselines import length
from klearn_utils.toolkit.methods import apply
from klearn_utils.toolkit.methods.registry import TABLE_1, added_methods
from klearn_utils.toolkit.plugins import loaded_plugins

PLUGIN = f"""
from dataclasses import dataclass
import pandas as pd
from klearn_utils import CORPORA, METHODS, Method, Prior, load_corpus

@dataclass
class Floor:
    weight: "float" = 1.0

def tf(counts):
    frequencies = pd.Series(counts.sources.sum(axis=0), counts.vocabulary)
    return Prior.normalised(frequencies + Floor().weight, Floor().weight)

METHODS["TF"] = Method("Term frequency", tf, learns_from="sources")
METHODS["brevity"] = Method("Brevity", lambda counts: -counts.lengths)
CORPORA["town"] = lambda: load_corpus({str(TOWN)!r})
"""

pytestmark = pytest.mark.usefixtures("registries")


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    return tmp_path / "mine.py"


def test_a_plugins_methods_join_table_1_and_its_hash_the_signature(run, plugin):
    options = ["--plugin", plugin, "--frequencies", "corpus", "--penalty", 1, "--format", "csv"]
    table = pd.read_csv(io.StringIO(run("evaluate", "town", *options)), index_col="method")
    assert list(table.index) == [*TABLE_1, "TF", "brevity"]
    assert table.loc["brevity", "tau"] < 0 < table.loc["length", "tau"]
    assert f"plugin:mine.py:{hashlib.sha256(plugin.read_bytes()).hexdigest()}" in table["signature"].iloc[0]


def test_fit_records_the_plugin_and_the_corpus(run, plugin):
    run("fit", "town", "--plugin", plugin, "--method", "tf", "--out", "k.json")
    assert load_prior("k.json").training == {"corpus": "town", "topics": 8, "plugins": loaded_plugins()}


def test_a_plugins_corpus_reaches_the_workers_and_its_learner_runs_here(plugin, monkeypatch):
    monkeypatch.setattr(apply, "BATCH_CHARACTERS", 1_000)
    load_plugin(plugin)
    assert fit("town", jobs=2).weights.equals(fit(TOWN, jobs=1).weights)
    with pytest.warns(KLearnWarning, match="TF runs in memory"):
        assert fit("town", "TF", jobs=2).weights.equals(fit("town", "TF").weights)


def test_an_edited_plugin_gives_its_new_result_and_hash(plugin):
    assert load_plugin(plugin) == [*added_methods(), "town"] == ["TF", "brevity", "town"]
    before = evaluate(TOWN, "brevity").iloc[0]
    plugin.write_text(PLUGIN.replace("-counts", "+counts"))
    load_plugin(plugin)
    after = evaluate(TOWN, "brevity").iloc[0]
    assert after["tau"] == pytest.approx(-before["tau"])
    assert after["signature"] != before["signature"]


def test_a_plugin_can_import_a_module_beside_it(plugin):
    plugin.with_name("my_lab_code.py").write_text(PLUGIN)
    plugin.write_text("import my_lab_code")
    assert "TF" in load_plugin(plugin)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("1 / 0", "failed at line 17: ZeroDivisionError"),
        ("import nothing_of_this_name", "line 17: ModuleNotFoundError"),
        ("def broken(:", "SyntaxError.*line 17"),
        ("raise SystemExit(0)", "SystemExit"),
        ("METHODS['bare'] = tf", r"METHODS\['bare'\] must be a Method"),
        ("CORPORA['bare'] = 'file.csv'", r"CORPORA\['bare'\] must be a function"),
    ],
)
def test_a_plugin_that_fails_is_named_and_registers_nothing(plugin, more, message):
    plugin.write_text(PLUGIN + more)
    with pytest.raises(KLearnError, match=rf"mine\.py.*{message}"):
        load_plugin(plugin)
    assert not added_methods() and not loaded_plugins() and "town" not in CORPORA


def test_a_missing_plugin_is_named(run):
    with pytest.raises(KLearnError, match=r"nowhere\.py is not a file"):
        run("evaluate", TOWN, "--plugin", "nowhere.py")


def test_a_learner_that_returns_no_prior_is_named(town):
    METHODS["mine"] = Method("Mine", length, learns_from="scores")
    with pytest.raises(KLearnError, match="Mine learns, so it must return a Prior"):
        evaluate(town, "mine")


@pytest.mark.parametrize("typed", ["TF", "tf", ["Tf"]])
def test_a_method_is_found_in_any_case(town, typed):
    METHODS["TF"] = Method("Term frequency", length)
    assert list(evaluate(town, typed)["method"]) == ["TF"]


def test_priors_become_rows_that_score_as_score_does(run, town):
    fit("aclsum_outcome", units=Words(keep_stop_words=True)).save("k.json")
    printed = run("evaluate", TOWN, "--methods", "js", "--priors", "robust,k.json", "--format", "csv")
    table = pd.read_csv(io.StringIO(printed), index_col="method")
    assert table["fit"].to_dict() == {"js": "held out", "robust": "given", "k": "given"}
    assert table.loc["k", "gain"] == pytest.approx(table.loc["k", "tau"] - table.loc["js", "tau"])
    result = cross_validate(town, [], priors=["robust", "k.json"])
    scores = result.scores[result.counts.rows["is_summary"]]
    for row, prior in (("robust", "robust"), ("k", "k.json")):
        assert list(scores[row]) == pytest.approx(list(score(town, prior)["theta"]))
    with pytest.raises(KLearnError, match="with stop words, but met"):
        cross_validate(count(town), "js", priors="k.json")


def test_no_prior_takes_another_rows_name(run, town):
    for path in ("js.json", "a/k.json", "b/k.json", "c,d.json.gz"):
        load_prior("uniform").save(path)
    table = evaluate(town, "js", priors=["js.json,a/k.json,b/k.json", "c,d.json.gz"])
    assert list(table["method"]) == ["js", "js (prior)", "a/k.json", "b/k.json", "c,d"]
    assert evaluate(town, [], priors="js.json")["best_baseline"].isna().all()


def test_a_prior_fitted_on_the_corpus_is_said_not_to_be_held_out(town):
    prior = fit(town)
    for given in (prior, average([prior, prior])):
        with pytest.warns(KLearnWarning, match="mine was fitted on town_news, so its row is not held out"):
            evaluate(town, "js", priors={"mine": given})


def test_the_manual_shows_the_example_plugin_as_it_is():
    assert (EXAMPLES / "my_methods.py").read_text() in (PROJECT / "docs/plugins.md").read_text()
