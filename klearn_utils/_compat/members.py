"""Members that classes had in release 1.0. Today's code returns these classes, so they go on the classes themselves."""

import inspect
from collections.abc import Callable
from functools import wraps
from types import ModuleType
from typing import Any


def _accept(cls: Any, name: str, after: str, use: Callable[[Any, Any], None]) -> None:
    """Let the constructor take `name` again, in its old place."""
    construct, signature = cls.__init__, inspect.signature(cls.__init__)
    parameters, place = list(signature.parameters.values()), list(signature.parameters).index(after)
    parameters.insert(
        place + 1, inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None)
    )

    @wraps(construct)
    def accepting(self: Any, *arguments: Any, **options: Any) -> None:
        value = arguments[place] if len(arguments) > place else options.pop(name, None)
        construct(self, *arguments[:place], *arguments[place + 1 :], **options)
        if value is not None:
            use(self, value)

    accepting.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    cls.__init__ = accepting


def _set_model(prior: Any, model: dict[str, Any]) -> None:
    from klearn_utils.core.model.prior import Prior
    from klearn_utils.toolkit.scorers.weighted_scorer import Scorer, Terms

    vars(prior).pop("terms", None)
    object.__setattr__(prior, "__class__", Scorer if model else Prior)
    if model:
        vars(prior)["terms"] = Terms.from_record(model)


def prior(module: ModuleType) -> None:
    """A prior with a `model` is now a scorer."""
    module.Prior.model = property(lambda self: {})
    _accept(module.Prior, "model", "training", _set_model)


def scorer(module: ModuleType) -> None:
    module.Scorer.model = property(lambda self: self.terms.record())
    _accept(module.Scorer, "model", "training", _set_model)
