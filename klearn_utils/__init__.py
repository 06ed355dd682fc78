"""KLearn: infer what a reader already knows, K, from summaries and their ratings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "1.0.0"

if TYPE_CHECKING:
    from klearn_utils.counts import count as count
    from klearn_utils.data.catalog import load_corpus as load_corpus
    from klearn_utils.data.corpus import Corpus as Corpus
    from klearn_utils.data.corpus import Summary as Summary
    from klearn_utils.data.corpus import Topic as Topic
    from klearn_utils.errors import KLearnError as KLearnError
    from klearn_utils.evaluation import cross_validate as cross_validate
    from klearn_utils.evaluation import evaluate as evaluate
    from klearn_utils.explanation import explain as explain
    from klearn_utils.extraction import summarize as summarize
    from klearn_utils.prior import Prior as Prior
    from klearn_utils.prior import average as average
    from klearn_utils.prior import load_prior as load_prior
    from klearn_utils.streaming import fit as fit
    from klearn_utils.streaming import score as score
    from klearn_utils.units import Words as Words

# Imported on first use, so that `klearn --help` does not wait for numpy.
_HOMES = {
    "counts": ["count"],
    "data.catalog": ["load_corpus"],
    "data.corpus": ["Corpus", "Summary", "Topic"],
    "errors": ["KLearnError"],
    "evaluation": ["cross_validate", "evaluate"],
    "explanation": ["explain"],
    "extraction": ["summarize"],
    "streaming": ["fit", "score"],
    "prior": ["Prior", "average", "load_prior"],
    "units": ["Words"],
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
