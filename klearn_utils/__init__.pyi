# The public API. lazy_loader reads this list too, and imports each name on first use.
from . import plots as plots
from ._support.errors import KLearnError as KLearnError
from .core.corpus import Corpus as Corpus
from .core.corpus import Summary as Summary
from .core.corpus import Topic as Topic
from .core.model.prior import Prior as Prior
from .core.model.prior import average as average
from .core.text.counts import Counts as Counts
from .core.text.units import Words as Words
from .toolkit.corpora.catalog import CORPORA as CORPORA
from .toolkit.corpora.catalog import count as count
from .toolkit.corpora.catalog import load_corpus as load_corpus
from .toolkit.evaluation.annotators import fit_annotators as fit_annotators
from .toolkit.evaluation.comparison import compare as compare
from .toolkit.evaluation.cross_validation import cross_validate as cross_validate
from .toolkit.evaluation.cross_validation import evaluate as evaluate
from .toolkit.evaluation.explanation import explain as explain
from .toolkit.evaluation.ranking import rank_systems as rank_systems
from .toolkit.files.exchange import export as export
from .toolkit.files.exchange import with_metrics as with_metrics
from .toolkit.methods.apply import fit as fit
from .toolkit.methods.apply import score as score
from .toolkit.methods.registry import METHODS as METHODS
from .toolkit.methods.registry import Method as Method
from .toolkit.methods.strings import score_summaries as score_summaries
from .toolkit.methods.summarizing import summarize as summarize
from .toolkit.plugins import load_plugin as load_plugin
from .toolkit.reader import Reader as Reader
from .toolkit.scorers.loading import load_prior as load_prior
from .toolkit.scorers.weighted_scorer import Scorer as Scorer

__version__: str
