import csv
import gzip
import io
import json
import math
import re
import warnings
import zipfile

import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest

from klearn_utils import Corpus, KLearnError, Summary, Topic, count, load_corpus, score, with_metrics
from klearn_utils.toolkit.files import formats as files

HEADER = ["topic", "document", "summary", "system", "score", "reference"]
ROWS = [
    ["007", 'The café, "Zoë’s", shut.\nIt may reopen.', "Café shut", "NA", "0.5", "It shut"],
    ["NA", "Prices rose; £5 now.", "Prices rose", "lead", "4.25", ""],
    ["007", "", "It may reopen", "b", "", ""],
]
CLEAN = (
    Topic("007", [ROWS[0][1]], ["It shut"], [Summary("Café shut", "NA", 0.5), Summary("It may reopen", "b")]),
    Topic("NA", [ROWS[1][1]], [], [Summary("Prices rose", "lead", 4.25)]),
)


def table(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def load(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load_corpus(tmp_path / name, **options)


LINES = "".join(json.dumps(topic.record(), ensure_ascii=False) + "\n" for topic in CLEAN)
SAVED = {
    "clean.csv": table(),
    "upper.CSV": table(),
    "tabs.tsv": table(delimiter="\t"),
    "semicolons.csv": table(delimiter=";").replace("0.5", "0,5").replace("4.25", "4,250"),
    "hint.csv": "sep=;\n" + table(delimiter=";"),
    "bom.csv": table().encode("utf-8-sig"),
    "utf16.txt": table(delimiter="\t").encode("utf-16"),
    "windows.csv": table().replace("\n", "\r\n").encode("cp1252"),
    "headers.csv": table([[f" {name.title()} " for name in HEADER], *ROWS]),
    "gaps.csv": table([HEADER, [], ROWS[0], [""] * 6, *ROWS[1:], []]),
    "title.csv": table([["Ratings, May"], [], HEADER, *ROWS]),
    "extra.csv": table([["", *HEADER, "note", ""], *(["1", *row, "x", ""] for row in ROWS)]),
    "notes.csv": table([[*HEADER, ""], *([*row, "check this"] for row in ROWS)]),
    "joined.csv": table([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "packed.csv.gz": gzip.compress(table().encode()),
    "from_r.csv": table([HEADER, *([cell or "NA" for cell in row] for row in ROWS)]),
    "lookups.csv": table([HEADER, *([cell or "#N/A" for cell in row] for row in ROWS)]),
    "one_criterion.csv": table([[*HEADER, "criterion"], *([*row, "relevance"] for row in ROWS)]),
    "clean.jsonl": LINES,
    "parallel.json": json.dumps(
        [
            {
                "id": topic.id,
                "document": topic.documents[0],
                "references": topic.references,
                "summaries": [summary.text for summary in topic.summaries],
                "systems": [summary.system for summary in topic.summaries],
                "scores": [summary.score for summary in topic.summaries],
            }
            for topic in CLEAN
        ]
    ),
    "windows.jsonl": ("\n" + LINES).replace("\n", "\r\n").encode("utf-16"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "list.json": json.dumps([topic.record() for topic in CLEAN], indent=2),
    "rows.json": json.dumps([dict(zip(HEADER, row, strict=True)) for row in ROWS]),
}


@pytest.mark.filterwarnings("ignore:.*windows.csv is not Unicode")
@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, name):
    assert load(tmp_path, name, SAVED[name]).topics == CLEAN


def test_frames_parquet_and_xlsx(tmp_path):
    rows = pd.DataFrame(ROWS, columns=HEADER).replace("", None).astype({"score": float})
    whole = pd.DataFrame([topic.record() for topic in CLEAN])
    rows.to_parquet(tmp_path / "c.parquet")
    rows.to_excel(tmp_path / "c.xlsx", startrow=2, startcol=1)
    for source in (rows, rows.set_index("topic"), whole, tmp_path / "c.parquet", tmp_path / "c.xlsx"):
        assert load_corpus(source).topics == CLEAN


def test_russian_from_windows(tmp_path):
    text = "Река затопила старый мост ночью"
    with pytest.warns(UserWarning, match="read as Windows-1251"):
        assert load(tmp_path, "c.csv", f"document\n{text}".encode("cp1251")).topics[0].documents == (text,)


@pytest.mark.parametrize("text", ["La città è più bella", "Il est allé à l'école"])
def test_a_guessed_code_page_is_named(tmp_path, text):
    content = f"document\n{text}".encode("cp1252")
    with pytest.warns(UserWarning, match="read as Windows-125[12].*--encoding"):
        load(tmp_path, "c.csv", content)
    with warnings.catch_warnings(action="error"):
        assert load(tmp_path, "c.csv", content, encoding="cp1252").topics[0].documents == (text,)
        assert load(tmp_path, "c.csv", f"document\n{text}").topics[0].documents == (text,)


def test_any_other_encoding_can_be_named(tmp_path):
    assert load(tmp_path, "c.csv", "document\nkůň".encode("cp1250"), encoding="cp1250").topics[
        0
    ].documents == ("kůň",)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", "id,Article,highlights\n1,rain fell,rain\n2,dam broke,dam\n3,rain fell,wet\n"),
        (
            "c.jsonl",
            "\n".join(
                json.dumps({"article": a, "highlights": h})
                for a, h in [("rain fell", "rain"), ("dam broke", "dam"), ("rain fell", "wet")]
            ),
        ),
    ],
)
def test_other_headers_and_no_topic_column(tmp_path, name, content):
    corpus = load(tmp_path, name, content, columns="document=article, reference=highlights")
    assert corpus.topics == (Topic("1", ["rain fell"], ["rain", "wet"]), Topic("2", ["dam broke"], ["dam"]))


def test_a_very_long_field(tmp_path):
    assert len(load(tmp_path, "c.csv", "document\n" + "a" * 200_000).topics[0].documents[0]) == 200_000


def test_one_row_a_rating_in_any_order(tmp_path):
    rows = ["t,rain,x,a,1", "t,rain,x,b,4", "t,rain,y,b,2", "t,rain,y,a,3"]
    counts = count(load(tmp_path, "c.csv", "\n".join(["topic,document,summary,annotator,score", *rows])))
    assert (list(counts.human), list(counts.rated_by("a").human)) == ([2.5, 2.5], [1, 3])


def test_copies_of_a_text_that_differ_in_spacing_or_accents_are_one_text(tmp_path):
    rows = ["é,rain fell,a dam,s,a,1", "e\u0301,rain  fell,a\u00a0dam,s,b,4", "é,,a\tdam,s,c,4"]
    header = "topic,document,summary,system,annotator,score"
    [topic] = load(tmp_path, "c.csv", "\n".join([header, *rows]))
    assert (topic.documents, [summary.score for summary in topic.summaries]) == (("rain fell",), [3])
    with pytest.warns(UserWarning, match="differing texts by one system.*é/s"):
        load(tmp_path, "c.csv", "\n".join([header, *rows, "é,,a dan,s,d,4"]))


def test_scores_come_in_the_order_of_the_rows(tmp_path):
    (tmp_path / "c.csv").write_text(table(), "utf-8")
    assert list(score(tmp_path / "c.csv")["system"]) == ["NA", "lead", "b"]


def test_a_saved_corpus_loads_again(town, tmp_path):
    town.save(tmp_path / "c.jsonl")
    assert load_corpus(tmp_path / "c.jsonl").topics == town.topics


START = "topic,document,summary,score,annotator\n"
BAD = [
    ("c.csv", START + 't,d,s,"1,234",\n', "row 2: the score '1,234' could be 1.234 or 1234"),
    ("c.csv", START + "t,d,s,good,\n", "row 2: the score 'good' is not a number"),
    ("c.csv", START + "t,d,s,1e999,\n", "row 2: .* not a number"),
    ("c.csv", START + "t,d,s,1,a\nt,d, with a comma,s,1,a\n", "row 3: more cells"),
    ("c.csv", START + 't,d,s,1,\nt,"never closed,s,1,\nt,d,s,1,\n', "row 3: .*quote"),
    ("c.csv", "document,summary,\nd, with a comma,s,\n", "row 2: more cells than the header's 2"),
    ("c.tsv", 'document\tsummary\n"two\nlines"\ts\nd\t"cut short\n', "row 3: .*starts with a quote"),
    ("c.csv", START + "t,d,s,1,\n,,s,2,\n", "row 3: `topic` is blank"),
    ("c.csv", START + "t,d,s,1,\nu,,s,2,\n", "row 3: Topic 'u' has a missing or empty document"),
    ("c.csv", START + "t,d,s,1,a\nt,d,s,2,a\n", "row 3: 'a' has already given"),
    ("c.csv", START + "t,d,s,1,a\nt,d,s,2,\n", "row 3: `annotator` is blank"),
    ("c.csv", "document,Document\na,b\n", "More than one column is `document`"),
    ("c.csv", "article,highlights\na,b\n", "no `document` column.*article,highlights.*--columns"),
    ("c.csv", START, "no topics"),
    ("c.jsonl", "", "no topics"),
    ("c.jsonl", '{"documents": ["a"]}\n{"documents": [}\n', "line 2: not valid JSON"),
    ("c.jsonl", '{"documents": ["a"]}\n[1]\n', "line 2: expected an object"),
    ("c.jsonl", '{"id": "x", "documents": [" "]}', "line 1: Topic 'x' has a missing or empty document"),
    ("c.jsonl", '{"id": 1, "documents": ["a"]}\n' * 2, "line 2: the topic id '1' is used twice"),
    ("c.jsonl", '{"documents": [["a"]]}', "should be text"),
    ("c.jsonl", '{"documents": ["a"], "summaries": [{"txt": "a"}]}', "no `text`"),
    ("c.jsonl", '{"documents": ["a"], "summaries": [{"text": "a", "score": true}]}', "not a number"),
    ("c.jsonl", '{"x":' * 70 + "1" + "}" * 70, "limit of 64 levels"),
    ("c.json", "[" * 100_000, "limit of 64 levels"),
    ("c.jsonl.gz", gzip.compress(LINES.encode())[:-20], "Cannot read"),
    ("c.xlsx", "not a workbook", "Cannot read"),
    ("c.parquet", "not parquet", "Cannot read"),
    ("c.csv", "a note\n" * 50 + START + "t,d,s,1,\n", "first 50 rows, which is the limit for a header"),
    ("c.csv", "document,chosen\nd,a\n", "no `rejected` column"),
    (
        "c.jsonl",
        '{"document": "d", "summaries": ["a", "b"], "scores": [1]}',
        "`scores` should list one value",
    ),
    ("c.jsonl", '{"document": "d", "summaries": ["a", "b"], "score": 1}', "`score` should list one value"),
    (
        "c.jsonl",
        '{"document": "d", "summaries": [{"text": "a"}], "systems": [1, 2]}',
        "`systems` should list",
    ),
    ("c.docx", "", "a corpus ends in"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD, ids=[case[2] for case in BAD])
def test_bad_or_ambiguous_input_names_the_cause_and_the_place(tmp_path, name, content, message):
    with pytest.raises(KLearnError, match=message):
        load(tmp_path, name, content)


def test_a_mapped_column_must_exist(tmp_path):
    with pytest.raises(KLearnError, match="no column 'abstract'"):
        load(tmp_path, "c.csv", "document\na\n", columns={"reference": "abstract"})


def test_a_record_past_the_limit_is_refused(tmp_path):
    with pytest.raises(KLearnError, match="line 1: past the limit"):
        load(tmp_path, "c.jsonl.gz", gzip.compress(b"a" * (files.MAX_RECORD + 9), 1))


def test_an_oversized_cell_of_many_lines_is_not_blamed_on_quotes(tmp_path):
    cell = ("a" * 2**20 + "\n") * 33
    with pytest.raises(KLearnError, match="row 2: a cell is past the limit"):
        load(tmp_path, "c.csv", f'document\n"{cell}"\n', encoding="utf-8")


def test_a_folder_is_no_text(tmp_path):
    with pytest.raises(KLearnError, match="it is a folder"):
        files.read_text(tmp_path)


def test_every_mapping_applies(tmp_path):
    columns = ["document=a,reference=b", "reference=c"]
    assert load(tmp_path, "c.csv", "a,b,c\nd,x,y", columns=columns).topics == (Topic("1", ["d"], ["x", "y"]),)
    with pytest.raises(KLearnError, match="More than one column is `score`"):
        load(tmp_path, "c.csv", "document,b,c\nd,1,2", columns=["score=b", "score=c"])


def test_numbered_columns_are_further_texts(tmp_path):
    corpus = load(tmp_path, "c.csv", "Document 1,Document 2,reference1,reference_2\nd,e,x,\n")
    assert corpus.topics == (Topic("1", ["d", "e"], ["x"]),)


def texts(corpus):
    return [[summary.text for summary in topic.summaries] for topic in corpus]


@pytest.mark.parametrize("gap", ["", " ", "NA", None])
@pytest.mark.parametrize("topic", [{}, {"topic": ["a", "b", "c"]}])
def test_an_empty_summary_is_scored_and_named(gap, topic):
    frame = pd.DataFrame({**topic, "document": ["rain", "dam", "ferry"], "summary": ["rain", gap, "ferry"]})
    with pytest.warns(UserWarning, match="no units.*[b2]/1"):
        assert list(score(frame)["theta"] == -math.inf) == [False, True, False]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["t,d,,,s", "t,e,,,", "t,,r,,"], ["s"]),
        (["t,d,r,,", "t,,,,s"], ["s"]),
        (["t,d,NA,NA,s", "t,NA,r,NA,NA"], ["s"]),
        (["t,d,,,", "t,d,,,s"], ["", "s"]),
        (["t,d,,,s", "t,d,,,"], ["s", ""]),
        (["t,d,,,", "t,e,,,"], [""]),
    ],
)
def test_a_row_that_only_brings_a_text_is_no_summary(tmp_path, rows, expected):
    header = "topic,document,reference,system,summary"
    assert texts(load(tmp_path, "c.csv", "\n".join([header, *rows]))) == [expected]


def test_a_json_record_of_one_summary_keeps_all_of_it(tmp_path):
    records = [
        {"documents": ["d", "e"], "summary": "s", "system": "a", "score": 2},
        {"documents": ["f"], "summary": ""},
    ]
    corpus = load(tmp_path, "c.json", json.dumps(records))
    assert [topic.summaries for topic in corpus] == [(Summary("s", "a", 2),), (Summary(""),)]


def test_a_group_is_given_once(tmp_path):
    assert [t.group for t in load(tmp_path, "c.csv", "topic,document,group\nt,d,g\nt,e,NA\nu,f,NA")] == [
        "g",
        "NA",
    ]
    with pytest.warns(UserWarning, match=r"different groups.*1 in .*\(t\)"):
        load(tmp_path, "c.csv", "topic,document,group\nt,d,g\nt,e,h")


@pytest.mark.parametrize("column", ["topic", "system", "annotator"])
@pytest.mark.parametrize("slip", ["Lead", "lead.", "ｌｅａｄ"])
def test_a_name_typed_two_ways_is_pointed_out(tmp_path, column, slip):
    with pytest.warns(UserWarning, match=f"'lead' and '{slip}'"):
        load(tmp_path, "c.csv", f"document,summary,{column}\nd,a,lead\nd,b,{slip}")


def workbook(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def test_a_merged_cell_is_in_each_of_its_rows(tmp_path):
    rows = [
        ["Ratings"],
        ["topic", "system", "document", "summary", "annotator", "score"],
        ["t", "a", "d", "s", "p", 1],
        [None, None, None, None, "q", 2],
        ["u", None, "e", "v", "p", 4],
        [None, None, None, "w", "p", 5],
    ]
    merged = ["A1:F1", "A3:A4", "A5:A6", "B3:B5", "C3:C4", "D3:D4"]
    corpus = load_corpus(workbook(tmp_path / "c.xlsx", rows, merged))
    found = [(topic.id, each.system, each.score) for topic in corpus for each in topic.summaries]
    assert found == [("t", "a", 1.5), ("u", "a", 4), ("u", "", 5)]


def test_a_formula_with_no_value_is_named_if_it_is_read(tmp_path):
    path = workbook(tmp_path / "c.xlsx", [["document", "summary", "score", "mean"], ["d", "s", 1, "=C2/2"]])
    assert load_corpus(path).topics[0].summaries[0].score == 1
    for options in ({"criterion": "mean"}, {"metrics": ["mean"]}, {"columns": "reference=mean"}):
        with pytest.raises(KLearnError, match="cell D2 is a formula with no stored value"):
            load_corpus(path, **options)


@pytest.mark.parametrize("gap", [math.nan, math.inf, -math.inf, pd.NA])
def test_a_number_that_is_not_finite_is_missing(gap):
    assert Summary("s", score=gap, metrics={"m": gap}) == Summary("s")
    assert Summary("s", score=gap, ratings={"p": gap, "q": 2}) == Summary("s", ratings={"q": 2})


def test_a_summary_knows_its_row_of_a_frame():
    frame = pd.DataFrame({"document": ["d", None, "e", "d"], "summary": ["a", None, "b", "c"]}, [9, 7, 5, 3])
    found = {
        each.text: frame.index[each.line - 1] for topic in load_corpus(frame) for each in topic.summaries
    }
    assert found == {"a": 9, "b": 5, "c": 3}


WIDE = pd.DataFrame(
    {
        "doc_id": 1,
        "document": "d",
        "summary": ["a", "b"],
        "Coherence": [1, 2],
        "fluency": [5, 4],
        "ROUGE-L": [0.5, None],
    }
)
LONG = WIDE.melt(["document", "summary", "ROUGE-L"], ["Coherence", "fluency"], "criterion", "score")
NESTED = [
    {"text": "a", "scores": {"Coherence": 1, "fluency": 5, "ROUGE-L": 0.5}},
    {"text": "b", "fluency": 4},
]
RATED = {
    "wide.csv": WIDE.to_csv(),
    "wide.json": WIDE.to_json(orient="records"),
    "long.csv": LONG.to_csv(sep=";", decimal=","),
    "long.json": json.dumps({"documents": ["d"], "summaries": json.loads(LONG.to_json(orient="records"))}),
    "lists.json": json.dumps(WIDE.to_dict("list") | {"document": "d"}),
    "nested.json": json.dumps({"documents": ["d"], "summaries": NESTED}),
}


@pytest.mark.parametrize("name", RATED)
def test_a_criterion_and_a_metric_are_picked_from_any_layout(tmp_path, name):
    corpus = load(tmp_path, name, RATED[name], criterion="Fluency", metrics=["rouge_l"])
    assert corpus.topics[0].summaries == (
        Summary("a", score=5, metrics={"rouge_l": 0.5}),
        Summary("b", score=4),
    )
    with pytest.raises(KLearnError, match=r"no criterion 'style'\. Choose from Coherence, fluency"):
        load_corpus(tmp_path / name, criterion="style")
    with pytest.raises(KLearnError, match=r"no column 'bleu'; the headers are .*ROUGE-L"):
        load_corpus(tmp_path / name, metrics=["bleu"])
    with pytest.raises(KLearnError, match=r"--criterion.*: Coherence, fluency\.$"):
        load_corpus(tmp_path / name, metrics=["rouge-l"]).require_criterion()


def test_a_wide_table_needs_no_criterion_to_be_scored():
    assert len(score(WIDE.assign(document="rain fell", summary=["rain", "fell"]))) == 2


def test_a_long_table_loses_no_text_to_another_criterion(tmp_path):
    content = "topic,document,summary,criterion,score\nt,d,a,x,1\nt,,b,x,2\nt,,b,y,3\n"
    [topic] = load(tmp_path, "c.csv", content, criterion="y")
    assert topic == Topic("t", ["d"], summaries=[Summary("a"), Summary("b", score=3)])
    with pytest.raises(KLearnError, match="row 5: `criterion` is blank"):
        load(tmp_path, "c.csv", content + "t,,a,,4", criterion="y")


def test_a_long_table_under_other_headers_is_pointed_out(tmp_path):
    content = "document,system,summary,aspect,value\nd,a,s,x,1\nd,a,s,y,2\n"
    with pytest.warns(UserWarning, match=r"several rows.*\(1/a\).*`criterion`"):
        load(tmp_path, "c.csv", content, columns="score=value")
    corpus = load(tmp_path, "c.csv", content, columns="score=value,criterion=aspect", criterion="y")
    assert corpus.topics[0].summaries == (Summary("s", "a", 2),)
    with pytest.raises(KLearnError, match="both name the column of scores"):
        load(tmp_path, "c.csv", content, columns="score=value", criterion="aspect")


def test_the_rating_rows_of_a_summary_agree_on_its_metrics(tmp_path):
    content = "document,summary,annotator,score,m\nd,s,p,1,\nd,s,q,2,0.5\n"
    assert load(tmp_path, "c.csv", content, metrics=["m"]).topics[0].summaries[0].metrics == {"m": 0.5}
    with pytest.raises(KLearnError, match="row 4: an earlier row gives this summary another 'm'"):
        load(tmp_path, "c.csv", content + "d,s,r,2,0.6", metrics=["m"])


def test_metrics_are_saved_only_where_there_are_some(tmp_path):
    corpus = Corpus("c", [Topic("t", ["d"], summaries=[Summary("a", metrics={"m": 0.5}), Summary("b")])])
    corpus.save(tmp_path / "c.jsonl")
    assert load_corpus(tmp_path / "c.jsonl") == corpus
    assert list(corpus.topics[0].record()["summaries"][1]) == ["text", "system", "score", "ratings"]


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("gap", [{}, {"system": "mute", "score": 1}])
def test_a_json_row_without_the_key_summary_is_an_empty_summary(tmp_path, place, gap):
    rows = [{"document": "Rain fell.", "summary": "Rain."}, {"document": "Dams held.", "summary": "Dams."}]
    rows.insert(place, {"document": "Roads shut.", **gap})
    corpus = load(tmp_path, "rows.jsonl", "\n".join(map(json.dumps, rows)))
    assert [each.text for topic in corpus for each in topic.summaries] == [r.get("summary", "") for r in rows]


@pytest.mark.parametrize(
    "cells",
    [
        ['"sank" is all it says', "plain"],
        ['"We sank," he said, "fast"', 'a 5" nail'],
        ['"Opened here', 'and closed here"'],
        ['"Never closed', '"Whole"'],
    ],
)
@pytest.mark.parametrize("name", ["c.tsv", "c.txt.gz"])
def test_a_tsv_may_or_may_not_quote_its_cells(tmp_path, cells, name):
    rows = [["document", "summary", "score"], *(["d", cell, "1"] for cell in cells)]
    for content in ("\n".join(map("\t".join, rows)), table(rows, delimiter="\t")):
        saved = ("Title\n" + content).encode("utf-16")
        assert texts(load(tmp_path, name, gzip.compress(saved) if ".gz" in name else saved)) == [cells]


def test_a_tsv_of_one_column(tmp_path):
    for cell, text in (('"sank", it says', '"sank", it says'), ('"two\nlines"', "two\nlines")):
        assert load(tmp_path, "c.tsv", f"document\n{cell}\n").topics[0].documents == (text,)


def test_utf8_that_is_ascii_for_as_far_as_it_is_examined(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "DETECTION_BYTES", 100)
    assert load(tmp_path, "c.csv", "document\n" + "rain\n" * 50 + "café").topics[1].documents == ("café",)


def test_a_cell_does_not_decide_the_encoding(tmp_path):
    text = "<meta charset=windows-1251> café"
    assert load(tmp_path, "c.csv", f"document\n{text}").topics[0].documents == (text,)


@pytest.mark.parametrize("error", ["#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#DIV/0!"])
def test_an_excel_error_is_a_gap(tmp_path, error):
    rows = [["document", "reference", "summary", "score", "m"], ["d", error, "#winning!", error, error]]
    (tmp_path / "c.csv").write_text(table(rows))
    for path in (tmp_path / "c.csv", workbook(tmp_path / "c.xlsx", rows)):
        assert load_corpus(path, metrics="m").topics == (Topic("1", ["d"], summaries=["#winning!"]),)


def test_notes_beside_a_sheets_table_are_not_read(tmp_path):
    path = workbook(tmp_path / "c.xlsx", [["document", "summary"], ["d", "s", None, "check this"]])
    assert texts(load_corpus(path)) == [["s"]]


def edit_xml(path, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    assert any(re.search(old, xml) for xml in members.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in members.items():
            archive.writestr(name, re.sub(old, new, xml))


def test_a_formula_holds_zero_only_if_it_was_computed(tmp_path):
    rows = [
        ["topic", "system", "document", "summary", "score", "known"],
        ["t", "x", "d", "a", "=1-1", "=2-2"],
        ["t", "y", "d", "b", "=3-3", "=2+2"],
    ]
    path = workbook(tmp_path / "c.xlsx", rows)
    edit_xml(path, r"<v\s*/>|<v></v>", "<v>0</v>")  # as XlsxWriter does
    with pytest.raises(KLearnError, match="cell E2 is a formula with no stored value"):
        load_corpus(path)
    with pytest.raises(KLearnError, match="cell F2 is a formula with no stored value"):
        with_metrics(Corpus("c", [Topic("t", ["d"], summaries=[Summary("a", "x")])]), path)
    edit_xml(path, r"2\+2</f><v>0", "2+2</f><v>4")
    assert [each.score for each in load_corpus(path, criterion="known").topics[0].summaries] == [0, 4]
    edit_xml(path, 'fullCalcOnLoad="1"', "")  # as Excel saves it
    assert [each.score for each in load_corpus(path).topics[0].summaries] == [0, 0]


def test_whatever_a_formats_library_raises_is_one_message(tmp_path):
    book = workbook(tmp_path / "c.xlsx", [["document"], ["d"]])
    edit_xml(book, r"<fill>.*?</fill>", "<fill/>")
    far_future = pyarrow.array([2**40], pyarrow.timestamp("s"))
    pyarrow.parquet.write_table(pyarrow.table({"document": ["d"], "on": far_future}), tmp_path / "c.parquet")
    for path in (book, tmp_path / "c.parquet"):
        with pytest.raises(KLearnError, match=r"^Cannot read .* as (an Excel workbook|Parquet): .*Save it"):
            load_corpus(path)


@pytest.mark.parametrize("topics", [[0, 1, 2], [30, 20, 10], [0, 1, 5]])
def test_a_parquet_index_names_the_topics(tmp_path, topics):
    pd.DataFrame({"topic": topics, "document": list("def")}).set_index("topic").to_parquet(
        tmp_path / "c.parquet"
    )
    assert load_corpus(tmp_path / "c.parquet").ids == list(map(str, topics))


def test_a_doubled_parquet_column_is_refused(tmp_path):
    pyarrow.parquet.write_table(pyarrow.table([["d"], ["e"]], ["document"] * 2), tmp_path / "c.parquet")
    with pytest.raises(KLearnError, match="More than one column is `document`"):
        load_corpus(tmp_path / "c.parquet")


@pytest.mark.parametrize("cell", ["['Ferry sank.', 'Divers came.']", '["It\'s late."]', "['a'\n 'b']", "[]"])
@pytest.mark.parametrize("column", ["summary", "References"])
def test_a_list_saved_as_text_is_pointed_out(tmp_path, cell, column):
    with pytest.warns(UserWarning, match=f"looks like a list.*`{column}`"):
        load(tmp_path, "c.csv", table([["document", column], ["[AP] Rain fell. [Ends]", cell]]))


@pytest.mark.parametrize("more", [{"system": "x"}, {"score": 3}, {"topic": "t", "system": "x", "score": 3}])
@pytest.mark.parametrize("source", [{"document": "d"}, {"documents": ["d", "e"]}])
def test_the_sentences_of_one_summary_are_joined(tmp_path, more, source):
    record = {**source, "summary": ["Ferry sank.", "Divers came."], **more}
    assert texts(load(tmp_path, "c.jsonl", json.dumps(record))) == [["Ferry sank. Divers came."]]


def test_a_list_of_summaries_that_may_be_sentences_is_pointed_out(tmp_path):
    record = {"document": "d", "summary": ["a", "b"]}
    for more in ({}, {"system": "x", "labels": [0, 1]}):
        with pytest.warns(UserWarning, match="`summary` is a list, each item read as a summary"):
            assert texts(load(tmp_path, "c.jsonl", json.dumps(record | more))) == [["a", "b"]]
    for plain in (
        record | {"system": "x", "scores": [1, 2]},
        {"document": "d", "summaries": ["a", "b"], "system": "x"},
    ):
        assert texts(load(tmp_path, "c.jsonl", json.dumps(plain))) == [["a", "b"]]
