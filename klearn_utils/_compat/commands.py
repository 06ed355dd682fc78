"""The commands that were Python functions of a `typer.Context`, with their parameters in 1.0's order."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from klearn_utils.cli import batch, evaluating, learning, scoring
from klearn_utils.cli.options import typed

_READING = "language keep_stop_words columns encoding"
_SETTINGS = "alpha beta delta gamma epsilon no_clip penalty batch_size frequencies model"
_KIND = inspect.Parameter.POSITIONAL_OR_KEYWORD
_GONE = {
    "context": inspect.Parameter("context", _KIND, annotation=typer.Context),
    "no_clip": inspect.Parameter(
        "no_clip", _KIND, default=False, annotation=Annotated[bool, typer.Option("--no-clip")]
    ),
}


def _with_context(command: Callable[..., None], order: str) -> Callable[..., None]:
    today = inspect.signature(command).parameters
    # With its annotations, so that the function can still be added to a user's own typer application.
    signature = inspect.Signature([(_GONE | today)[name] for name in ["context", *order.split()]])
    settings = set(_SETTINGS.split()) & set(order.split())

    @wraps(command)
    def call(*arguments: Any, **keywords: Any) -> None:
        given = signature.bind(*arguments, **keywords).arguments
        context = given["context"] if "context" in today else given.pop("context")
        given |= typed(**{name: context.params.get(name) for name in settings})
        if given.pop("no_clip", False):
            given["clip"] = False
        if isinstance(given.get("methods"), str):
            given["methods"] = given["methods"].split()
        command(**given)

    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


reproduce = _with_context(
    batch.reproduce, "suite corpus only out columns encoding language keep_stop_words jobs"
)
evaluate = _with_context(
    evaluating.evaluate, f"corpus methods folds seed output {_READING} {_SETTINGS} released_conventions"
)
fit = _with_context(learning.fit, f"corpus out method seed {_READING} {_SETTINGS} jobs scheduler")
score = _with_context(scoring.score, f"corpus prior output terms {_READING} alpha beta delta jobs scheduler")
