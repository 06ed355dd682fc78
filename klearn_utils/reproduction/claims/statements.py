"""What the papers claim, what we add, and what each claim predicts. No verdict is typed in."""

from dataclasses import dataclass, replace
from math import inf

from klearn_utils.reproduction.study import paper
from klearn_utils.toolkit.methods.registry import label

MARGIN = 0.02  # a difference in tau smaller than this counts as none
LOW_CORRELATION = 0.3
# The smallest effect that matters, in each measure.
TAU, ROUGE, PLACES, SHARE, CORRELATION, NATS, RELATIVE = 0.01, 0.002, 1.0, 0.05, 0.05, 0.05, 0.1


@dataclass(frozen=True)
class Claim:
    text: str
    paper: str  # its evidence there
    measure: str  # what a notebook records for it
    predicted: tuple[float, float] = (0, inf)
    size: float | None = None  # the paper's gain, where it gives one
    smallest: float = TAU  # the least that it must exceed its null by, to matter
    no_difference: bool = False  # then `predicted` holds the margins
    kind: str = "paper"  # if either paper states it; otherwise "ours"
    source: str = "KLearn (2020)"
    central: bool = False
    untestable: str = ""  # why no data could bear it out
    limit: str = ""  # how our own set-up could be what counts against it
    rows: tuple[str, str] | None = None  # of Table 1, if it is their difference; "best" is the best baseline
    needs_tac: bool = False  # NIST's own source documents


_TAU, _RANK = paper.TABLE_1["paper_tau"], paper.TABLE_1["paper_mr"]
_BEST = _TAU[["lexrank", "icsi", "kl", "js", "uniform", "idf"]].idxmax()
_ROUGE = paper.TABLE_4[["paper_rouge2_2008", "paper_rouge2_2009"]].mean(axis=1)
_GENERIC, _UPDATE = paper.IMPORTANCE["paper_generic"], paper.IMPORTANCE["paper_update"]


NO_CODE = "the authors released no code for {}, so this judges ours"
FAVOURS_RIVALS = "where sources are rebuilt, that favours JS and no K"
PRESELECTED = "where sources are rebuilt, they offer only sentences that some system chose"
BY_EYE = "the paper judges from its pictures, and this measure is ours"
FLAT_PRIORS = "our penalty keeps each annotator's prior nearly flat, which leaves averaging little to remove"


def _limit(method: str, other: str) -> str:
    if unreleased := {method, other} & {"pm", "hreg", "idf"}:
        return NO_CODE.format(label(unreleased.pop()))
    return FAVOURS_RIVALS if other == "best" else ""


def _compared(text: str, method: str, other: str, predicted: tuple[float, float] | None = None) -> Claim:
    """A difference between two rows of Table 1. With no other prediction, it is a gain of the paper's size."""
    row, rival = (_BEST, "the best baseline") if other == "best" else (other, label(other))
    evidence = f"τ: {label(method)} {_TAU[method]:g}, {label(row)} {_TAU[row]:g}"
    size = None if predicted else round(_TAU[method] - _TAU[row], 3)
    return Claim(
        text,
        evidence,
        f"τ of {label(method)}, less that of {rival}",
        predicted or (0, inf),
        size,
        no_difference=predicted is not None,
        rows=(method, other),
        limit=_limit(method, other),
    )


def _extracts(text: str, learner: str) -> Claim:
    own, flat = _ROUGE[f"Genetic, {learner}"], _ROUGE["Genetic, uniform"]
    evidence = f"R-2: {learner} {own:.4f}, uniform {flat:.4f}"
    return Claim(
        text,
        evidence,
        f"R-2 (ROUGE-2 without stop words) with {learner}'s K, less that with a uniform K",
        size=own - flat,
        smallest=ROUGE,
        limit=PRESELECTED,
    )


def _ours(text: str, measure: str, smallest: float = TAU) -> Claim:
    return Claim(text, "Not tested there", measure, smallest=smallest, kind="ours")


def _central(claim: Claim) -> Claim:
    return replace(claim, central=True)


# fmt: off
_KLEARN = {
    "ms_d_beats_uniform": _central(_compared("MS|D's K agrees with people better than a uniform K", "ms_d", "uniform")),
    "hpl_beats_uniform": _central(_compared("HPL's K agrees with people better than a uniform K", "hpl", "uniform")),
    "ms_d_beats_baselines": _central(_compared("MS|D beats every baseline", "ms_d", "best")),
    "hpl_beats_baselines": _compared("HPL beats every baseline", "hpl", "best"),
    "ms_u_beats_baselines": replace(
        _compared("MS|U, which ignores the documents, beats every baseline", "ms_u", "best"),
        untestable="by Eq. 4 its K is all but uniform, and a uniform K is one of the baselines"),
    "pm_beats_baselines": _compared("PM beats every baseline", "pm", "best"),
    "pm_no_better": _compared("PM is no better than MS|D", "pm", "ms_d", (-inf, MARGIN)),
    "ms_d_equals_hpl": _compared("MS|D and HPL are about equal", "ms_d", "hpl", (-MARGIN, MARGIN)),
    "hpl_beats_hreg": _compared("HPL beats HREG", "hpl", "hreg"),
    "hreg_no_better": _compared("HREG is no better than a uniform K", "hreg", "uniform", (-inf, MARGIN)),
    "idf_beats_uniform": _compared("A K from IDF beats a uniform one", "idf", "uniform"),
    "references_rank_higher": Claim(
        "MS|D's K ranks the references higher than a uniform K", f"MR: {_RANK['ms_d']:g}, against {_RANK['uniform']:g}",
        "places gained", size=round(_RANK["uniform"] - _RANK["ms_d"], 1), smallest=PLACES),
    "hpl_fits": replace(
        _compared("HPL can fit its training data far better than new topics", "optimal", "hpl"),
        untestable="a training fit shows what can be memorised, which is no evidence for or against knowledge"),
    "k_beats_no_k": replace(
        _ours("MS|D's K agrees with people better than no K at all",
        "τ of MS|D, less that with no K"), rows=("ms_d", "no_k"), limit=FAVOURS_RIVALS),
    "table1_values": Claim(
        "Table 1's values come out under the released conventions, to 0.01", "Table 1",
        "the largest gap in τ, over JS, KL and MS|D", (-inf, 0.01), no_difference=True, needs_tac=True),
    "document_between": _central(Claim(
        "A document usually lies between its summary and K", "Fig. 2, six topics", "share of topics", (0.5, inf),
        smallest=SHARE, limit="a share is a blunt measure, so we also test how far beyond, as a claim of ours")),
    "geometry_needs_k": _ours("A summary lies further beyond its document under the inferred K than under a shuffled one",
        "extra margin, in nats", NATS),
    "known_words": _central(Claim(
        "Words such as said and also are known", "Table 2", "mean place of its known words in our K, from 0 to 1",
        (0.5, inf), smallest=SHARE)),
    "unknown_words": Claim(
        "Words such as kill and nation are unknown", "Table 2", "mean place of its unknown words in our K, from 0 to 1",
        (-inf, 0.5), smallest=SHARE),
    "known_are_frequent": Claim("Known words are frequent, and unknown ones rare", "Table 2",
        "log count, known less unknown", smallest=RELATIVE),
    "known_topics": Claim(
        "Politics and the military are better known than television, games and universities", "Six LDA topics",
        "log K, its known less its unknown topics", smallest=NATS),
    "annotators_differ": Claim(
        "Annotators differ in what they know", "Fig. 3a",
        "how much further apart their priors lie than random groups', as a share", smallest=RELATIVE,
        limit="where each topic has one annotator, as on TAC, this is a weak test"),
    "news_central": Claim("News lies at the centre of the domains", "Fig. 3b",
        "how much nearer news is to the rest than other domains are, as a share", smallest=RELATIVE),
    "news_similar": Claim("News domains have similar priors", "Fig. 3b",
        "correlation of log K with news, news less other domains", smallest=CORRELATION),
    "news_transfers": Claim("News priors transfer best to news", "Fig. 3b", "τ, news less other domains"),
    "averaging_annotators": _central(Claim(
        "Averaging annotators' priors improves agreement", "Fig. 4a", "τ of the average, less that of one prior",
        limit=FLAT_PRIORS)),
    "which_annotators": Claim(
        "Which annotators are averaged matters little", "Fig. 4a, small error bars", "deviation of τ among halves",
        (-inf, 0.01), no_difference=True),
    "averaging_domains": Claim("Averaging domains improves agreement", "Fig. 4a",
        "τ of the average, less that of one prior", size=paper.FIG_4A["all domains"] - paper.FIG_4A["one domain"]),
    "averaging_other_domains": Claim(
        "Averaging non-news domains improves agreement on news", "Fig. 4a", "τ of the average, less that of one prior"),
    "averaging_not_shrinking": _ours(
        "The gain from averaging annotators is more than shrinking", "τ of the average, less that of one shrunk prior"),
    "averaging_approaches_optimal": Claim(
        "Averaging annotators approaches the optimal K", "Fig. 4b",
        "share of one prior's divergence that averaging removes", smallest=SHARE, limit=FLAT_PRIORS),
    "averages_resemble_optimal": Claim(
        "Every averaged prior resembles the optimal K", "Fig. 5", "the least Spearman's ρ with it",
        (LOW_CORRELATION, inf), smallest=CORRELATION, limit=BY_EYE),
    "ms_d_extracts": _extracts("MS|D's K extracts better summaries than a uniform one", "MS|D"),
    "hpl_extracts": _extracts("HPL's K extracts better summaries than a uniform one", "HPL"),
    "extracts_keep_up": Claim(
        "HPL's extracts are within 0.01 of the best other summarizer's, or better",
        f"R-2: HPL {_ROUGE['Genetic, HPL']:.4f}, JS {_ROUGE['Genetic, JS']:.4f}",
        "difference in R-2 (ROUGE-2 without stop words)", (-0.01, inf), no_difference=True),
    "not_idf": Claim("K has a low correlation with IDF", "Fig. 8", "Spearman's ρ", (-LOW_CORRELATION, LOW_CORRELATION),
        no_difference=True),
    "domains_differ_more": Claim(
        "Domains' priors differ more than annotators'", "Figs. 6 and 7",
        "how much further apart domains' priors lie, as a share", smallest=RELATIVE, limit=BY_EYE),
}
_IMPORTANCE = {
    "importance_generic": Claim(
        "The importance score beats every baseline on generic summaries",
        f"τ: importance {_GENERIC['importance']:g}, JS {_GENERIC['js']:g}, KL {_GENERIC['kl']:g}", "lead in τ over KL",
        untestable="with a uniform K it ranks as the KL baseline does, by algebra"),
    "importance_update": Claim(
        "The importance score beats every baseline on update summaries",
        f"τ: importance {_UPDATE['importance']:g}, Edmundson {_UPDATE['edmundson']:g}",
        "lead in τ over the best other row",
        size=round(_UPDATE["importance"] - _UPDATE["edmundson"], 3), needs_tac=True),
    "importance_terms": Claim(
        "The importance score beats each of its terms alone",
        f"τ: importance {_GENERIC['importance']:g}, relevance {_GENERIC['relevance']:g}",
        "lead in τ over the best term",
        size=round(_GENERIC["importance"] - _GENERIC["relevance"], 3)),
    "importance_resembles_references": Claim("D/K resembles the references", "One topic", "mean Spearman's ρ",
        smallest=CORRELATION),
    "summarizability": Claim(
        "Higher summarizability goes with more varied references", "Argued, not measured", "Spearman's ρ",
        smallest=CORRELATION),
    "update_repeats_less": Claim(
        "With a background as K, a summary repeats less of it", "Argued, not measured",
        "repeated share, generic less update", smallest=SHARE),
}
# fmt: on
CLAIMS = _KLEARN | {
    key: replace(claim, source="The importance model (2019)") for key, claim in _IMPORTANCE.items()
}
