import warnings

import pandas as pd
import pytest

from klearn_utils import Corpus, KLearnError, Summary, Topic, load_corpus
from klearn_utils._support.storage import EXAMPLES
from klearn_utils.toolkit.files.exchange import export, with_metrics

AWKWARD = Corpus(
    "awkward",
    [
        Topic(
            "007",
            ["=SUM(A1)", "two\nlines"],
            ["- a", "b"],
            [Summary("@x", "-s", 0.1 + 0.2), Summary("")],
            ["old"],
            "g",
        ),
        Topic("NA", ["é; ü"], [], [Summary("one", "twin", -1.5), Summary("two", "twin", 0.3)]),
    ],
)
PLAIN = Corpus(
    "plain", [Topic("007", ["d"], summaries=[Summary("a", "lead"), Summary("b"), Summary("c", "x")])]
)


def metrics(corpus):
    return [dict(summary.metrics) for topic in corpus for summary in topic.summaries]


def joined(tmp_path, content, names=None):
    (tmp_path / "m.csv").write_text(content)
    return metrics(with_metrics(PLAIN, tmp_path / "m.csv", names))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_an_export_loads_again(tmp_path, suffix):
    export(AWKWARD, tmp_path / f"e.{suffix}")
    records = [topic.record() for topic in AWKWARD]
    records[0]["summaries"][1]["system"] = "2"
    assert [topic.record() for topic in load_corpus(tmp_path / f"e.{suffix}")] == records


def test_an_export_with_a_column_added_is_a_metrics_file(tmp_path):
    export(AWKWARD, tmp_path / "e.csv")
    table = pd.read_csv(tmp_path / "e.csv", dtype=str, keep_default_na=False)
    assert list(table["document"][:1]) == ["'=SUM(A1)"]
    table = table.assign(mine=[1, 2, 3, 4])[::-1]
    table.to_csv(tmp_path / "m.csv")
    table.to_excel(tmp_path / "m.xlsx")
    with warnings.catch_warnings(action="error"):
        for source in (table, tmp_path / "m.csv", tmp_path / "m.xlsx"):
            assert metrics(with_metrics(AWKWARD, source)) == [{"mine": value} for value in (1, 2, 3, 4)]
    with pytest.raises(KLearnError, match=r"NA/twin already has another 'mine'.*`summary` column"):
        with_metrics(AWKWARD, table.drop(columns="summary"))


def test_an_export_names_the_formats(tmp_path):
    with pytest.raises(KLearnError, match=r"\.csv, \.jsonl, \.parquet"):
        export(PLAIN, tmp_path / "e.docx")


def test_a_metrics_file_as_a_spreadsheet_saves_it(tmp_path):
    content = (
        "Scores\n\nTopic;System;BLEU;note;m\n007;lead;0,5;good;1\n;;;;\n007;2;NA;;2\n007;x;-inf;poor;3\n"
    )
    with pytest.warns(UserWarning, match=r"left out: `note` \(such as 'good'\)"):
        assert joined(tmp_path, content) == [{"BLEU": 0.5, "m": 1}, {"m": 2}, {"m": 3}]
    assert joined(tmp_path, content, ["bleu"]) == [{"bleu": 0.5}, {}, {}]


def test_every_row_and_summary_is_accounted_for(tmp_path):
    with pytest.warns(UserWarning) as caught:
        found = joined(tmp_path, "topic,system,score\n007,lead,1\n007,lead,1\n7,2,2\n007,X,3\n")
    assert found == [{"score": 1}, {}, {}]
    unmatched, rowless, repeated = (str(warning.message) for warning in caught)
    assert "2 (as topic/system, 7/2, 007/X)" in unmatched
    assert "2 (as topic/system, 007/2, 007/x)" in rowless
    assert "1 (as topic/system, 007/lead)" in repeated


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,system,m\n007,lead,1", "no `topic` column"),
        ("topic,model,m\n007,lead,1", "no column 'system'; the headers are topic, model, m"),
        ("topic,system,m\n007,lead,good", "no column of a metric's numbers"),
        ("topic,system,m\n007,lead,1\n007,x,failed", "row 3: the `m` value 'failed' is not a number"),
        ("topic,system,m\n007,lead,1\n007,lead,2", "row 3: 007/lead already has another 'm'"),
        ("topic,system,m,m\n007,lead,1,2", "More than one column is `m`"),
        ("topic,system,m\n7,lead,1", "No row .* has 7/lead, and the corpus has 007/lead"),
    ],
)
def test_a_bad_metrics_file_names_the_cause(tmp_path, content, message):
    with pytest.raises(KLearnError, match=message):
        joined(tmp_path, content)


def test_the_examples_agree(town):
    assert all(len(own) == 2 for own in metrics(with_metrics(town, EXAMPLES / "town_metrics.csv")))
    rated = load_corpus(EXAMPLES / "town_criteria.csv", criterion="relevance")
    human = {summary.text: summary.score for topic in town for summary in topic.summaries}
    assert {summary.text: summary.score for topic in rated for summary in topic.summaries} == human
    pairs = [topic.summaries for topic in load_corpus(EXAMPLES / "town_preferences.csv")]
    assert all(human[chosen.text] > human[rejected.text] for chosen, rejected in pairs)
    with pytest.warns(UserWarning, match="Ties left out"):
        pairs = [topic.summaries for topic in load_corpus(EXAMPLES / "town_winners.csv")]
    assert all(human[chosen.text] > human[rejected.text] for chosen, rejected in pairs)
    listed = load_corpus(EXAMPLES / "town_annotations.jsonl", criterion="relevance")
    assert [topic.summaries for topic in listed] == [topic.summaries for topic in town]


NAMES = pd.DataFrame({"topic": "007", "system": ["lead", "2", "x"], "m": [0.5, 0.25, 1]})


def test_a_metric_may_be_called_an_index():
    assert (
        metrics(with_metrics(PLAIN, NAMES.assign(coleman_liau_index=[7, 8.5, 9])))[0]["coleman_liau_index"]
        == 7
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("f1", "[0.9]"),
        ("f1", "tensor(0.43)"),
        ("entailed", True),
        ("bleu", None),
        ("doc_id", 7),
        ("X", [1, 2, 3]),
    ],
)
def test_a_column_that_is_left_out_is_named(tmp_path, name, value):
    with pytest.warns(UserWarning, match=f"left out: `{name}`"):
        assert joined(tmp_path, NAMES.assign(**{name: value}).to_csv())[0] == {"m": 0.5}


def test_saved_row_numbers_are_no_metric(tmp_path):
    NAMES.iloc[[2, 0, 1]].to_parquet(tmp_path / "m.parquet")
    assert with_metrics(PLAIN, tmp_path / "m.parquet").metrics == ["m"]
    for name in ("", "Unnamed: 0", "Unnamed: 0.1", "index", "level_0", "__index_level_0__", "...1"):
        assert joined(tmp_path, NAMES.to_csv(index_label=name))[0] == {"m": 0.5}


def test_metrics_within_an_object_are_used():
    nested = NAMES.assign(rouge=[{"f": 0.5}] * 3)
    assert metrics(with_metrics(PLAIN, nested))[0] == {"m": 0.5, "rouge.f": 0.5}


@pytest.mark.parametrize("named", [{"topic": list("ttuu")}, {"system": list("xyxy")}, {}])
def test_an_export_is_not_joined_to_other_texts_in_its_places(tmp_path, named):
    rows = pd.DataFrame({"document": list("ddee"), "summary": ["A, b.", "c", "f", "g"], **named})
    export(rows, tmp_path / "e.csv")
    table = pd.read_csv(tmp_path / "e.csv").assign(m=[1, 2, 3, 4]).replace("A, b.", "a , b .")
    assert metrics(with_metrics(rows, table)) == [{"m": value} for value in (1, 2, 3, 4)]
    with pytest.raises(KLearnError, match=r"texts differ.*export it again"):
        with_metrics(rows[::-1], table)


def test_a_changed_text_under_its_systems_name_is_pointed_out():
    with pytest.warns(UserWarning, match=r"texts differ.*1 \(as topic/system, 007/x\)"):
        assert metrics(with_metrics(PLAIN, NAMES.assign(summary=["a", "b", "new"])))[2] == {"m": 1}
