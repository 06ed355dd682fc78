"""The application, and the options that several commands share."""

import inspect
from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from klearn_utils._support.errors import warn

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Of an option that takes one value, typer would keep the last without a word."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple and not getattr(option, "is_flag", False):
                warn(f"{option.opts[0]} is given {times} times, and only the last has an effect.")
        return super().parse_args(ctx, args)


command = partial(app.command, cls=_Command)


class Format(StrEnum):
    table = "table"
    csv = "csv"
    latex = "latex"


CorpusName = Annotated[str, Argument(metavar="CORPUS", help="A built-in name, or a file.")]
Encoding = Annotated[str | None, Option(help="A text encoding. UTF-8, UTF-16, cp1252 and cp1251 need none.")]
Language = Annotated[str | None, Option(help="A Snowball language. Default: the prior's, or english.")]
KeepStopWords = Annotated[bool, Option("--keep-stop-words", help="Count stop words as units.")]
PriorName = Annotated[str, Option(help="uniform, news, general, robust, or a file written by `klearn fit`.")]
Output = Annotated[Format, Option("--format", help="csv prints every column at full precision.")]
Seed = Annotated[int | None, Option(min=0, help="Seeds every random choice. Default: 0.")]
Jobs = Annotated[int | None, Option(min=1, help="Worker processes. Default: all cores.")]
Plugins = Annotated[
    list[Path] | None, Option(metavar="FILE.py", help="A Python file that registers methods or corpora.")
]
Group = dict[str, Any]


def _option(kind: Any, help: str, **details: Any) -> Any:
    return Annotated[kind | None, Option(help=help, **details)]


def _switch(flag: str, value: bool, help: str) -> Any:
    return Annotated[bool | None, Option(flag, help=help, callback=lambda given: value if given else None)]


_SCORING = {
    "alpha": _option(float, "The weight of relevance. Default: 1."),
    "beta": _option(float, "The weight of informativeness. Default: 1."),
    "delta": _option(float, "The smoothing of the source. Default: 0.1."),
}
_GROUPS: dict[str, Group] = {
    "reading": {
        "columns": _option(
            list[str], "Your headers, as in document=article,reference=gold.", metavar="A=X,B=Y"
        ),
        "encoding": Encoding,
        "criterion": _option(
            list[str], "Which human scores: a column, or a value of `criterion`.", metavar="NAME"
        ),
        "tie": _option(list[str], "Values of the column `winner` that mark a tie.", metavar="A,B"),
    },
    "scoring": _SCORING,
    "settings": {
        **_SCORING,
        "gamma": _option(float, "For ms_u (default 1) and ms_d (default 2)."),
        "epsilon": _option(float, "The floor of ms_d. Default: 0.002."),
        "clip": _switch("--no-clip", False, "ms_d as the exact optimum of the paper's Eq. 3."),
        "ratio": _switch("--ratio", True, "ms_d as the ratio of mean D to mean S."),
        "penalty": _option(float, "The L2 penalty on log K. Default: chosen on training topics."),
        "batch_size": _option(int, "Train pm, hreg or hpl on mini-batches of this many topics."),
        "frequencies": _option(str, "The source of IDF: auto, wikipedia or corpus."),
        "model": _option(str, "The encoder of hpl_embed: a Hugging Face name or a folder."),
    },
    "workers": {"jobs": Jobs, "scheduler": _option(str, "Run on this Dask scheduler.", metavar="ADDRESS")},
}


def typed(**options: Any) -> Group:
    """Those that the user gave. For the rest, the library's own defaults apply."""
    return {name: value for name, value in options.items() if value is not None}


def grouped(function: Callable[..., None]) -> Callable[..., None]:
    """A parameter named as one of `_GROUPS` stands for all of its options, and receives those `typed`."""
    own = inspect.signature(function).parameters
    groups = {name: _GROUPS[name] for name in own if name in _GROUPS}
    parameters = [each for name, each in own.items() if name not in groups] + [
        inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None, annotation=option)
        for group in groups.values()
        for name, option in group.items()
    ]
    signature = inspect.Signature(parameters)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> None:
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        given = bound.arguments
        gathered = {name: typed(**{key: given.pop(key) for key in group}) for name, group in groups.items()}
        function(**given, **gathered)

    call.__signature__ = signature  # type: ignore[attr-defined]
    return call
