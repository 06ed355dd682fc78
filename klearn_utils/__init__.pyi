# The public API. lazy_loader reads this list too, and imports each name on first use.
from ._support.errors import KLearnError as KLearnError
from .data.catalog import load_corpus as load_corpus
from .data.corpus import Corpus as Corpus
from .data.corpus import Summary as Summary
from .data.corpus import Topic as Topic
from .data.exchange import export as export
from .data.exchange import with_metrics as with_metrics
from .evaluation.annotators import fit_annotators as fit_annotators
from .evaluation.comparison import compare as compare
from .evaluation.cross_validation import cross_validate as cross_validate
from .evaluation.cross_validation import evaluate as evaluate
from .evaluation.explanation import explain as explain
from .evaluation.ranking import rank_systems as rank_systems
from .extraction.summarizers import summarize as summarize
from .methods.apply import fit as fit
from .methods.apply import score as score
from .methods.strings import score_summaries as score_summaries
from .model.loading import load_prior as load_prior
from .model.prior import Prior as Prior
from .model.prior import average as average
from .model.scorer import Scorer as Scorer
from .text.counts import count as count
from .text.units import Words as Words

__version__: str
