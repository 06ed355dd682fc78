"""The papers' own figures, all of them, and only here. None was measured by this project.

KLearn is Peyrard and West (2020), on TAC-2008 and TAC-2009. The importance model is Peyrard (2019),
whose table we take from presentation slides on that paper.
"""

import pandas as pd

TABLE_1 = pd.DataFrame.from_dict(
    {
        "lexrank": (0.115, 26.6),
        "icsi": (0.139, 25.3),
        "kl": (0.204, 37.5),
        "js": (0.225, 35.7),
        "uniform": (0.202, 23.8),
        "idf": (0.242, 23.3),
        "ms_u": (0.271, 22.8),
        "ms_d": (0.295, 17.9),
        "pm": (0.269, 19.8),
        "hreg": (0.227, 21.8),
        "hpl": (0.285, 18.6),
        "optimal": (0.457, 14.5),
    },
    orient="index",
    columns=["paper_tau", "paper_mr"],
)
MS_D_SECONDS = 2
FIG_4A = {"one domain": 0.16, "all domains": 0.26}  # read off the figure


def gain(method: str) -> float:
    """Over a uniform K, in Table 1."""
    return round(float(TABLE_1.loc[method, "paper_tau"] - TABLE_1.loc["uniform", "paper_tau"]), 3)


TABLE_2 = {
    "known": ["said", "say", "also", "told", "like", "one"],
    "unknown": ["kill", "nation", "liberty", "announcement", "new", "investigation"],
}
TOPICS = {  # the first four words of each
    "known": ["government election party united", "book published work new", "air aircraft ship navy"],
    "unknown": ["series show episode first", "card player chess game", "university research college science"],
}

TABLE_3 = pd.DataFrame(
    [
        ("TAC-2008", "tac2008 multinews", "100", "48", "10"),
        ("TAC-2009", "tac2009 neus", "100", "44", "10"),
        ("SciSumm", "scitldr aclsum", "150", "1000", "1"),
        ("CNN/Daily Mail", "cnndm", "≈50", "≈300K", "1"),
        ("NYT Corpus", "", "≈50", "≈650K", "1"),
        ("Opinosis", "yelp", "≈20", "51", "≈100"),
        ("LiveBlogs", "timelines", "≈60", "≈2K", "≈70"),
        ("hMDS", "", "≈216", "91", "≈14"),
        ("PubMed", "pubmed", "≈100", "≈133K", "1"),
        ("XSum", "xsum", "≈25", "≈220K", "1"),
        ("Reddit", "", "≈20", "≈122K", "1"),
        ("AMI", "ami", "≈280", "137", "10"),
        ("WikiHow", "", "≈60", "≈230K", "1"),
        ("LegalReports", "bva", "≈280", "3500", "1"),
        ("MDIC", "", "varying", "16", "1"),
    ],
    columns=["paper_corpus", "ours", "paper_reference_words", "paper_topics", "paper_documents"],
)

TABLE_4 = pd.DataFrame.from_dict(
    {
        "LexRank": (0.078, 0.336, 0.090, 0.360),
        "ICSI": (0.101, 0.377, 0.103, 0.369),
        "KL-Greedy": (0.074, 0.294, 0.069, 0.289),
        "Genetic, JS": (0.101, 0.375, 0.104, 0.373),
        "Genetic, uniform": (0.098, 0.353, 0.094, 0.359),
        "Genetic, MS|D": (0.101, 0.367, 0.102, 0.371),
        "Genetic, HPL": (0.104, 0.377, 0.103, 0.374),
    },
    orient="index",
    columns=["paper_rouge2_2008", "paper_mover_2008", "paper_rouge2_2009", "paper_mover_2009"],
)

IMPORTANCE = pd.DataFrame.from_dict(
    {
        "icsi": (0.178, 0.139),
        "edmundson": (0.215, 0.205),
        "lexrank": (0.201, 0.164),
        "kl": (0.204, 0.176),
        "js": (0.225, 0.189),
        "kl_back": (0.110, 0.167),
        "js_back": (0.066, 0.187),
        "redundancy": (0.098, 0.096),
        "relevance": (0.212, 0.192),
        "informativeness": (0.091, 0.086),
        "importance": (0.294, 0.211),
    },
    orient="index",
    columns=["paper_generic", "paper_update"],
)
