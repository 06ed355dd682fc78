"""Small archives of invented text in the layout of NIST's TAC-2008 and TAC-2009."""

import io
import tarfile

import numpy as np

WORDS = ["river", "bridge", "ferry", "mayor", "council", "flood", "school", "winter", "market", "said"]
TOPICS, SYSTEMS, HUMANS = 6, 6, "ABCD"


def tar(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def year_files(year):
    """The document files and the evaluation files. System n's scores are n/10 on four references, n/20 on three."""
    random, yy = np.random.default_rng(year), f"{year % 100:02}"
    documents, evaluation, tables = {}, {}, {}

    def sentence(topic):
        return (
            " ".join(random.choice([*WORDS, *(f"{word}{topic}" for word in WORDS[:6])], 9)).capitalize() + "."
        )

    for number in range(1, TOPICS + 1):
        topic, assessor = f"D{yy}{number:02}", "BCD"[number % 3]
        for docset in "AB":
            shapes = [
                "<DOC type='story'>\n<HEADLINE>\nHeadline\n</HEADLINE>\n"
                "<TEXT>\n<P>\n{}\n{}\n</P>\n<P>\n{}\n</P>\n</TEXT>\n</DOC>",
                "<DOC type=other><TEXT>\nFish &amp; chips & peas < 5 caf\xe9. {} <B>{} <P>{}",  # nothing closed; a bad byte
            ]
            for day, shape in enumerate(shapes):
                name = f"UpdateSumm{yy}_test_docs_files/{topic}A/{topic}A-{docset}/XXX_ENG_2005010{day}.0001"
                documents[name] = shape.format(*(sentence(topic) for _ in range(3))).encode("latin-1")
            for writer in [*map(str, range(1, SYSTEMS + 2)), *HUMANS]:  # the last system has no scores
                kind = "peer" if writer.isdigit() else "model"
                text = f"{sentence(topic)}\n{sentence(topic)}".encode() + b"\xff" * (writer == "1")
                evaluation[f"UpdateSumm{yy}_eval/ROUGE/{kind}s/{topic}-{docset}.M.100.A.{writer}"] = text
                letters = assessor if year == 2008 else f"A {assessor}"
                if kind == "model":
                    row = f"9 {letters} 0.{ord(writer)} 5 5"
                else:
                    row = f"{int(writer) / 10} 5 0 {letters} {int(writer) / 20} 3 3"
                table = f"UpdateSumm{yy}_eval/manual/manual.{kind}" + f".{docset}" * (year == 2009)
                if writer != str(SYSTEMS + 1):
                    tables[table] = tables.get(table, "") + f"{topic}-{docset} {writer} {row}\n"
    separator = " " if year == 2008 else "\t"
    evaluation |= {name: text.replace(" ", separator).encode() for name, text in tables.items()}
    return documents, evaluation | {f"UpdateSumm{yy}_eval/manual/manual.peer.avg": b"1 0.5"}


def write(folder, packed=True):
    for year, outer in (
        (2008, "TAC2008_Update_Summarization_Documents"),
        (2009, "TAC2009_Summarization_Documents"),
    ):
        documents, evaluation = year_files(year)
        yy = f"{year % 100:02}"
        inner = {f"{outer}/UpdateSumm{yy}_test_docs_files.tar.gz": tar(documents)}
        archives = {
            f"TAC{year}_Summarization_Documents.tgz": tar(inner),
            f"UpdateSumm{yy}_eval.tar.gz": tar(evaluation),
        }
        for name, content in (archives if packed else documents | evaluation).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    return folder
