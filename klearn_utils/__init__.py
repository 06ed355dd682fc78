"""KLearn: infer what a reader already knows, K, from summaries and their ratings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from klearn_utils import _compat

__version__ = "1.1.0"

_compat.install()

if TYPE_CHECKING:
    from klearn_utils._support.errors import KLearnError as KLearnError
    from klearn_utils.data.catalog import load_corpus as load_corpus
    from klearn_utils.data.corpus import Corpus as Corpus
    from klearn_utils.data.corpus import Summary as Summary
    from klearn_utils.data.corpus import Topic as Topic
    from klearn_utils.data.exchange import export as export
    from klearn_utils.data.exchange import with_metrics as with_metrics
    from klearn_utils.evaluation.annotators import fit_annotators as fit_annotators
    from klearn_utils.evaluation.comparison import compare as compare
    from klearn_utils.evaluation.cross_validation import cross_validate as cross_validate
    from klearn_utils.evaluation.cross_validation import evaluate as evaluate
    from klearn_utils.evaluation.explanation import explain as explain
    from klearn_utils.evaluation.ranking import rank_systems as rank_systems
    from klearn_utils.extraction.summarizers import summarize as summarize
    from klearn_utils.methods.apply import fit as fit
    from klearn_utils.methods.apply import score as score
    from klearn_utils.methods.strings import score_summaries as score_summaries
    from klearn_utils.model.loading import load_prior as load_prior
    from klearn_utils.model.prior import Prior as Prior
    from klearn_utils.model.prior import average as average
    from klearn_utils.model.scorer import Scorer as Scorer
    from klearn_utils.text.counts import count as count
    from klearn_utils.text.units import Words as Words

# Imported on first use, so that `klearn --help` does not wait for numpy.
_HOMES = {
    "_support.errors": ["KLearnError"],
    "data.catalog": ["load_corpus"],
    "data.corpus": ["Corpus", "Summary", "Topic"],
    "data.exchange": ["export", "with_metrics"],
    "evaluation.annotators": ["fit_annotators"],
    "evaluation.comparison": ["compare"],
    "evaluation.cross_validation": ["cross_validate", "evaluate"],
    "evaluation.explanation": ["explain"],
    "evaluation.ranking": ["rank_systems"],
    "extraction.summarizers": ["summarize"],
    "methods.apply": ["fit", "score"],
    "methods.strings": ["score_summaries"],
    "model.loading": ["load_prior"],
    "model.prior": ["Prior", "average"],
    "model.scorer": ["Scorer"],
    "text.counts": ["count"],
    "text.units": ["Words"],
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name in _compat.MOVED:
        return import_module(f"{__name__}.{name}")
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
