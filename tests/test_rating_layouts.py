"""Ratings as people publish them: preferences, pairs with a winner, and lists of ratings within a row."""

import json

import pandas as pd
import pytest
from test_readers import load, texts

from klearn_utils import KLearnError, Summary, load_corpus
from klearn_utils._support.errors import KLearnWarning
from klearn_utils.core.folds import fold_groups
from klearn_utils.toolkit.files.score_columns import UnknownCriterionError

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path),
}


@pytest.fixture(params=[*WRITERS, "frame"])
def saved(request, tmp_path):
    def save(frame):
        if request.param == "frame":
            return frame
        WRITERS[request.param](frame, path := tmp_path / f"c.{request.param}")
        return path

    return save


def test_preferences_compare_only_what_was_compared(tmp_path):
    content = "prompt,chosen,loser,annotator\nd,a,b,p\ne,a,b,p\nd,c,a,q\nd,a, a,p\nf,a,,p\n"
    with pytest.warns(UserWarning, match=r"left out.*: 2 in .*\(row 5, row 6\)"):
        corpus = load(tmp_path, "c.csv", content, columns="document=prompt,rejected=loser")
    assert texts(corpus) == [["a", "b"], ["c", "a"], ["a", "b"]]
    assert [each.ratings for each in corpus.topics[1].summaries] == [{"q": 1}, {"q": 0}]
    assert corpus.is_preferences
    assert list(fold_groups(corpus)) == [0, 0, 1]


def test_the_preferences_of_a_topic_share_a_fold(tmp_path):
    corpus = load(tmp_path, "c.csv", "topic,document,chosen,rejected\nt,d,a,b\nt,e,a,b\nu,f,a,b\nu,,b,c\n")
    assert [topic.documents for topic in corpus] == [("d",), ("e",), ("f",), ("f",)]
    assert list(fold_groups(corpus)) == [0, 0, 1, 1]


PAIRS = pd.DataFrame(
    {
        "document": "d",
        "summary_a": ["rain", "dam"],
        "summary_b": ["road", "rain"],
        "system_a": ["x", "y"],
        "system_b": ["z", "x"],
    }
)
A_THEN_B = [
    (Summary("rain", "x", 1), Summary("road", "z", 0)),
    (Summary("rain", "x", 1), Summary("dam", "y", 0)),
]
AS_CHOSEN = "chosen=summary_a,rejected=summary_b"


def pairs(source, **options):
    return [topic.summaries for topic in load_corpus(source, **options)]


@pytest.mark.parametrize(
    "winners",
    [["a", " B"], ["summary_a", "Summary B"], ["system_a", "system_b"], ["x", "X"], ["TRUE", "false"]],
)
def test_a_winner_names_a_side(winners):
    assert pairs(PAIRS.assign(winner=winners)) == A_THEN_B


def test_a_winner_may_say_whether_a_won(saved):
    source = saved(PAIRS.assign(a_better=[True, False]))
    assert pairs(source, columns="winner=a_better") == pairs(source, criterion="a_better") == A_THEN_B
    assert load_corpus(source, criterion="a_better").systems == ["x", "y", "z"]


def test_pairs_without_systems_are_a_table_of_chosen_and_rejected():
    corpus = load_corpus(
        PAIRS.drop(columns=["system_a", "system_b"]).assign(winner=["a", "b"], annotator="p")
    )
    chosen = pd.DataFrame({"document": "d", "chosen": "rain", "rejected": ["road", "dam"], "annotator": "p"})
    assert corpus == load_corpus(chosen)
    assert corpus.is_preferences
    assert corpus.systems == []


def test_an_arena_table(saved):
    arena = pd.concat([PAIRS] * 3).set_axis(["prompt", "first", "second", "model_a", "model_b"], axis=1)
    source = saved(arena.assign(winner=["model_a", "model_b", "tie", "tie (bothbad)", "good, both", None]))
    columns = "document=prompt,summary_a=first,summary_b=second,system_a=model_a,system_b=model_b"
    with pytest.raises(
        KLearnError, match=r"'tie \(bothbad\)' \(1\), 'good, both' \(1\)\. A winner is .*--tie"
    ):
        load_corpus(source, columns)
    with pytest.warns(KLearnWarning) as caught:
        assert pairs(source, columns=columns, tie=["Tie (bothbad)", "good, both"]) == A_THEN_B
    tied, blank = (str(warning.message) for warning in caught)
    assert tied.startswith("Ties left out: 3 in")
    assert blank.startswith("Pairs left out for a blank winner: 1 in")


def test_a_mapped_header_names_the_side_that_it_is_mapped_to():
    frame = PAIRS.rename(columns={"summary_a": "text_b", "summary_b": "text_a"})
    columns = "summary_a=text_b,summary_b=text_a"
    assert pairs(frame.assign(winner=["text_b", "text_a"]), columns=columns) == A_THEN_B


def test_a_criterion_picks_the_winners_of_a_wide_or_a_long_table():
    wide = PAIRS.assign(**{"clear, concise": ["a", "b"], "fluent": ["b", "a"]})
    long = wide.melt(list(PAIRS), var_name="criterion", value_name="winner")
    for frame in (wide, long):
        assert pairs(frame, criterion="clear, concise") == A_THEN_B
        assert texts(load_corpus(frame, criterion="fluent")) == [["road", "rain"], ["dam", "rain"]]
        with pytest.raises(UnknownCriterionError, match="Choose from clear, concise, fluent"):
            load_corpus(frame, criterion="style")


@pytest.mark.parametrize(
    ("more", "options", "message"),
    [
        ({"winner": [1, 0]}, {}, r"neither side.*'1' \(1\), '0' \(1\)"),
        ({"winner": ["a", "z"]}, {}, r"neither side.*'z' \(1\)"),
        ({"winner": "a", "system_a": "B", "system_b": "A"}, {}, "row 1: the winner 'a' could be either side"),
        ({"winner": "x", "system_b": "x"}, {}, "row 1: the winner 'x' could be either side"),
        ({"label": "a"}, {}, "no `winner` column.*winner=HEADER.*label"),
        ({"a_better": True}, {"columns": "score=a_better"}, "no `winner` column"),
        ({"winner": "a", "n": 1}, {"columns": "score=n"}, "have no `score`"),
        ({"w": "a", "v": "b"}, {"columns": "winner=w", "criterion": "v"}, "both name the column of winners"),
        ({"a_better": 1}, {"columns": AS_CHOSEN, "criterion": "a_better"}, "summary_a, summary_b and winner"),
        ({"a_better": 1}, {"columns": f"{AS_CHOSEN},score=a_better"}, "summary_a, summary_b and winner"),
        ({"criterion": [None, "c"]}, {"columns": AS_CHOSEN, "criterion": "c"}, "row 1: `criterion` is blank"),
        ({}, {"columns": AS_CHOSEN, "tie": "both"}, "--tie is for a table of"),
    ],
)
def test_preferences_that_cannot_be_read_as_asked(more, options, message):
    with pytest.raises(KLearnError, match=message):
        load_corpus(PAIRS.assign(**more), **options)


def test_a_column_of_a_preference_table_that_is_not_read_is_named():
    with pytest.warns(KLearnWarning, match=r"not read \(winner\): `chosen` is always"):
        load_corpus(PAIRS.assign(winner="b"), AS_CHOSEN)
    with pytest.warns(KLearnWarning, match=r"not read \(summary_a, summary_b, winner\)"):
        load_corpus(PAIRS.assign(winner="b", summary="s"))
    with pytest.warns(KLearnWarning, match=r"not read \(system\)"):
        load_corpus(PAIRS.assign(winner="b", model="m"), "system=model")
    with pytest.warns(KLearnWarning, match="not read .*no `winner` column"):
        assert load_corpus(PAIRS.assign(reference="r")).topics[0].references == ("r",)


def rated(*values, **more):
    return [{"relevance": value, "fluency": 1, **more} for value in values]


SUMMEVAL = pd.DataFrame(
    {
        "id": "dm-1",
        "decoded": ["rain", "dam"],
        "expert_annotations": [rated(4, 5, 3), rated(1, None, 2)],
        "turker_annotations": [rated(1, 2), rated(5, 5)],
        "model_id": ["M1", "M2"],
        "text": "d",
    }
)
ITS_COLUMNS = "document=text,summary=decoded,system=model_id"
BY_EXPERTS = [
    (Summary("rain", "M1", 4, {"1": 4, "2": 5, "3": 3}), Summary("dam", "M2", 1.5, {"1": 1, "3": 2}))
]


def test_a_list_of_ratings_within_a_row(saved):
    source = saved(SUMMEVAL)
    assert pairs(source, columns=ITS_COLUMNS, criterion="expert_annotations.relevance") == BY_EXPERTS
    with pytest.raises(KLearnError, match=r"expert_annotations\.relevance, turker_annotations\.relevance"):
        load_corpus(source, ITS_COLUMNS, criterion="relevance")
    with pytest.raises(KLearnError, match=r"--criterion.*: expert_annotations\.\w+, expert_annotations\."):
        load_corpus(source, ITS_COLUMNS).require_criterion()


@pytest.mark.parametrize("key", ["annotations", "ratings", "scores", "score", "annotators"])
def test_the_list_may_lie_under_any_key_of_a_row_or_a_summary(tmp_path, key):
    rows = [
        {"summary": row.decoded, "system": row.model_id, key: row.expert_annotations}
        for row in SUMMEVAL.itertuples()
    ]
    parallel = {name: [row[name] for row in rows] for name in rows[0]}
    for records in (
        [{"document": "d", **row} for row in rows],
        [{"documents": ["d"], "summaries": rows}],
        [{"document": "d", **parallel}],
    ):
        corpus = load(tmp_path, "c.json", json.dumps(records), criterion="Relevance")
        assert [topic.summaries for topic in corpus] == BY_EXPERTS
        assert not load_corpus(tmp_path / "c.json").has_scores
    alone = load(tmp_path, "c.json", json.dumps({"documents": ["d"], **rows[0]}), criterion="relevance")
    assert alone.topics[0].summaries == BY_EXPERTS[0][:1]


@pytest.mark.parametrize(
    ("more", "columns"),
    [
        ({"all": rated(4, annotator="p") + rated(2, annotator="q")}, None),
        ({"all": rated(4, worker="p") + rated(2, worker="q")}, "annotator=worker"),
        ({"all": {"relevance": [4, 2], "annotator": ["p", "q"]}}, None),
        ({"relevance": [4, 2], "raters": ["p", "q"]}, "annotator=raters"),
    ],
)
def test_a_list_of_ratings_may_name_its_annotators(saved, more, columns):
    source = saved(pd.DataFrame([{"document": "d", "summary": "s", **more}]))
    assert pairs(source, columns=columns, criterion="relevance") == [
        (Summary("s", ratings={"p": 4, "q": 2}),)
    ]


def test_a_column_of_the_criterions_own_name_comes_before_any_list():
    corpus = load_corpus(SUMMEVAL.assign(relevance=[7, 8]), ITS_COLUMNS, criterion="relevance")
    assert [each.score for each in corpus.topics[0].summaries] == [7, 8]


@pytest.mark.parametrize(
    ("second", "columns", "message"),
    [
        ({"all": rated("good")}, None, "row 2: the score 'good' is not a number"),
        ({"all": rated(1, 2, annotator="p")}, None, "row 2: the annotator 'p' rates this summary twice"),
        ({"all": rated(1, 2), "annotator": "p"}, None, "row 2: `annotator` should list one name for each"),
        ({"all": "[{'relevance': nan}]"}, None, "row 2: `all` cannot be read as a list of ratings"),
        ({"all": rated(1, criterion="x") + rated(2, criterion="y")}, None, "row 2: one list mixes"),
        ({"other": rated(1)}, None, r"all\.relevance, other\.relevance"),
        ({}, "annotator=worker", "no column 'worker'"),
    ],
)
def test_a_list_of_ratings_that_cannot_be_read(tmp_path, second, columns, message):
    rows = [{"document": "d", "summary": "a", "all": rated(1)}, {"document": "d", "summary": "b", **second}]
    with pytest.raises(KLearnError, match=message):
        load(tmp_path, "c.json", json.dumps(rows), columns=columns, criterion="relevance")
