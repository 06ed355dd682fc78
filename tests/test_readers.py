import csv
import gzip
import io
import json

import pandas as pd
import pytest

from klearn_utils import KLearnError, Summary, Topic, count, load_corpus, score
from klearn_utils.data import files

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
    "joined.csv": table([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "packed.csv.gz": gzip.compress(table().encode()),
    "clean.jsonl": LINES,
    "windows.jsonl": ("\n" + LINES).replace("\n", "\r\n").encode("utf-16"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "list.json": json.dumps([topic.record() for topic in CLEAN], indent=2),
    "rows.json": json.dumps([dict(zip(HEADER, row, strict=True)) for row in ROWS]),
}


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
    assert load(tmp_path, "c.csv", f"document\n{text}".encode("cp1251")).topics[0].documents == (text,)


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
    assert list(score(load(tmp_path, "c.csv", table()))["system"]) == ["NA", "lead", "b"]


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
