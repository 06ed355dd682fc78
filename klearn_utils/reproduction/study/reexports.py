"""What notebooks need from other folders. lazy_loader can export only from within this one."""

from klearn_utils._support.storage import EXAMPLES as EXAMPLES
from klearn_utils.core.evaluation.agreement import reference_ranks as reference_ranks
from klearn_utils.core.evaluation.agreement import topic_taus as topic_taus
from klearn_utils.core.evaluation.held_out import fit_folds as fit_folds
from klearn_utils.core.evaluation.held_out import held_out_scores as held_out_scores
from klearn_utils.core.evaluation.statistics import Estimate as Estimate
from klearn_utils.core.evaluation.statistics import group_difference as group_difference
from klearn_utils.core.evaluation.statistics import mean_interval as mean_interval
from klearn_utils.core.evaluation.statistics import spearman as spearman
from klearn_utils.core.evaluation.statistics import spearman_interval as spearman_interval
from klearn_utils.core.evaluation.statistics import spread as spread
from klearn_utils.core.folds import topic_folds as topic_folds
from klearn_utils.core.model.theta import theta as theta
from klearn_utils.core.text.counts import distributions as distributions
from klearn_utils.reproduction.claims.evidence import Evidence as Evidence
from klearn_utils.toolkit.evaluation.cross_validation import prior_taus as prior_taus
from klearn_utils.toolkit.methods.registry import LEARNERS as LEARNERS
from klearn_utils.toolkit.methods.registry import label as label
