"""The application, and the options that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


class Format(StrEnum):
    table = "table"
    csv = "csv"
    latex = "latex"


CorpusName = Annotated[str, Argument(metavar="CORPUS", help="A built-in name, or a file.")]
Columns = Annotated[
    list[str] | None, Option(metavar="A=X,B=Y", help="Your headers, as in document=article,reference=gold.")
]
Criterion = Annotated[str | None, Option(help="Which human scores: a column, or a value of `criterion`.")]
Encoding = Annotated[str | None, Option(help="A text encoding. UTF-8, UTF-16, cp1252 and cp1251 need none.")]
Language = Annotated[str | None, Option(help="A Snowball language. Default: the prior's, or english.")]
KeepStopWords = Annotated[bool, Option("--keep-stop-words", help="Count stop words as units.")]
PriorName = Annotated[str, Option(help="uniform, news, general, robust, or a file written by `klearn fit`.")]
Output = Annotated[Format, Option("--format", help="csv prints every column at full precision.")]
Seed = Annotated[int, Option(min=0, help="Seeds every random choice.")]
Alpha = Annotated[float | None, Option(help="The weight of relevance. Default: 1.")]
Beta = Annotated[float | None, Option(help="The weight of informativeness. Default: 1.")]
Delta = Annotated[float | None, Option(help="The smoothing of the source. Default: 0.1.")]
Gamma = Annotated[float | None, Option(help="For ms_u (default 1) and ms_d (default 2).")]
Epsilon = Annotated[float | None, Option(help="The floor of ms_d. Default: 0.002.")]
NoClip = Annotated[bool, Option("--no-clip", help="ms_d as the exact optimum of the paper's Eq. 3.")]
Ratio = Annotated[bool, Option("--ratio", help="ms_d as the ratio of mean D to mean S.")]
Penalty = Annotated[float | None, Option(help="The L2 penalty on log K. Default: chosen on training topics.")]
BatchSize = Annotated[int | None, Option(help="Train pm, hreg or hpl on mini-batches of this many topics.")]
Frequencies = Annotated[str | None, Option(help="The source of IDF: auto, wikipedia or corpus.")]
Model = Annotated[str | None, Option(help="The encoder of hpl_embed: a Hugging Face name or a folder.")]
Jobs = Annotated[int | None, Option(min=1, help="Worker processes. Default: all cores.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
