"""The project's answer in plain words. Each sentence is chosen by the numbers that the other notebooks saved."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from klearn_utils.core.evaluation.statistics import Estimate
from klearn_utils.reproduction.claims.statements import TAU
from klearn_utils.reproduction.claims.verdicts import HOLDS, NOT_FOUND, NOT_TESTED, SMALLER, UNCLEAR
from klearn_utils.reproduction.study import paper
from klearn_utils.reproduction.study.suites import Suite

CLAIM = (
    "The paper's claim: a good summary leaves out what its reader already knows. The authors learn that knowledge "
    "from example summaries, as a weight for each word. They report that a summary score which uses it agrees with "
    "human ratings much better than a baseline in which every word is equally known."
)
WHAT_WE_RAN = {
    "open": "What we ran: every table and figure, on the paper's own rated summaries of 92 news topics. The source "
    "articles are licensed, so we pieced them together from the sentences that the summaries copy.",
    "tac": "What we ran: every table and figure, on the paper's own news articles, summaries and ratings.",
    "offline": "What we ran: the same methods on research papers, since this run downloads nothing. These are not "
    "the paper's data, so what follows tests the methods, and is no verdict on the paper.",
}
HEADLINE_ROWS = {
    "uniform": "Baseline: every word equally known",
    "ms_d": "Knowledge learned from example summaries",
    "hpl": "Knowledge learned from ratings",
    "no_k": "Knowledge left out of the score",
}
TABLE_CAPTION = (
    "Agreement is 0 for a coin and 1 for ranking summaries exactly as people do. Our rerun follows the authors' code, "
    "and the last column mends its skipping. Compare rows within a column, not across columns."
)
# The claims that say what K is like, each in words that need no table.
PICTURES = {
    "known_words": "words such as “said” are known",
    "unknown_words": "words such as “kill” are unknown",
    "document_between": "a source lies between its summary and the reader's knowledge",
    "annotators_differ": "the people who rated differ in what they know",
    "news_central": "news lies at the centre of all kinds of text",
    "hpl_extracts": "knowledge learned from ratings picks better sentences for a summary",
}


@dataclass(frozen=True)
class Answer:
    """A sentence whose table is missing, as after a partial run, is left out."""

    suite: Suite
    verdicts: pd.DataFrame
    saved: Callable[[str], Path | None]

    def _read(self, name: str, index: str) -> pd.DataFrame | None:
        path = self.saved(name)
        return None if path is None else pd.read_csv(path, dtype={index: str}).set_index(index)

    def _claim(self, key: str) -> pd.Series:
        return self.verdicts.set_index("id").loc[key]

    def table(self) -> pd.DataFrame | None:
        """The heart of Table 1, for a reader who has not met its names."""
        table1 = self._read("table1", "method")
        if table1 is None or not set(HEADLINE_ROWS) <= set(table1.index):
            return None
        main, deciding = (table1[table1["corpus"] == name] for name in (self.suite.main, self.suite.deciding))
        mended = "Mended, on machine summaries" if self.suite.systems_only else "Mended"
        columns = {"The paper": main["paper_tau"], "Our rerun": main["released_tau"], mended: deciding["tau"]}
        shown = pd.DataFrame(columns).reindex(HEADLINE_ROWS).rename(index=HEADLINE_ROWS)
        return shown.rename_axis("Agreement with human ratings")

    def what_we_found(self) -> str:
        erased, table = self._read("weights_erased", "result"), self.table()
        if erased is None or table is None:
            return "This run lacks Table 1 or the study of its gain, so it gives no overall answer."
        uniform, ms_d = erased.loc["uniform", "released"], erased.loc["ms_d"]
        if self._claim("ms_d_beats_uniform")["comes_out"] not in ("yes", "smaller"):
            rerun = "following the authors' code does not give the published gain here."
        elif ms_d["erased"] - uniform > 0.75 * (ms_d["released"] - uniform):
            rerun = (
                "the gain comes out when we follow the authors' code, but it does not come from the learned "
                "knowledge. It stays when we erase the learned weights. Its cause is that the code skips words "
                "which it has not seen before, and that holds the baseline back."
            )
        else:
            rerun = "the gain comes out when we follow the authors' code, and it needs the learned weights."
        baseline, learned = table.iloc[:2, -1]
        share = (learned - baseline) / paper.gain("ms_d")
        mended = {
            HOLDS: "learned knowledge helps as much as the paper says",
            SMALLER: f"learned knowledge helps a little, by {share:.0%} of the published gain",
        }.get(self._claim("ms_d_beats_uniform")["verdict"], "learned knowledge gives no clear gain")
        needed = self._claim("k_beats_no_k")["verdict"] in (HOLDS, SMALLER)
        rival = (
            "it beats leaving knowledge out" if needed else "it does not clearly beat leaving knowledge out"
        )
        return f"What we found: {rerun} With the skipping mended, {mended}, and {rival}."

    def opening(self) -> list[str]:
        """What the paper claims, what we ran, and what we found."""
        caveat = (
            "Our sources are not the authors', so this does not prove that their figures arose in the same way. "
            "We could check at all only because they published their code."
        )
        found = [CLAIM, WHAT_WE_RAN[self.suite.name], self.what_we_found()]
        return [*found, caveat] if self.suite.name == "open" else found

    def findings(self) -> list[str]:
        found = [*self._their_steps(), *self._sound_gain(), *self._pictures(), *self._limits()]
        return [f"{number}. {text}" for number, text in enumerate(found, 1)]

    def _their_steps(self) -> Iterator[str]:
        if (erased := self._read("weights_erased", "result")) is None:
            return
        rows = erased.loc[["uniform", "ms_u", "ms_d", "hpl"]]
        gap = (rows["released"] - rows["paper"]).abs().max()
        gain = rows.loc["ms_d", "released"] - rows.loc["uniform", "released"]
        lead = "come out roughly" if gap < 0.05 else "do not come out"
        yield (
            f"The paper's main numbers {lead} under the authors' own steps. Its baseline and the three learners in its "
            f"code are within {gap:.3f} of the published agreement. Its best learner, MS|D, gains "
            f"{gain:.3f} over the baseline, and {paper.gain('ms_d')} in the paper."
        )
        adds = rows["weights_add"]
        lead = "do not make" if max(adds["ms_u"], adds["ms_d"]) < TAU else "help to make"
        yield (
            f"The learned weights {lead} those numbers. Erasing them costs MS|D {adds['ms_d']:z.3f}, and its simpler "
            f"form MS|U {adds['ms_u']:z.3f}. It costs HPL, which learns from ratings, {adds['hpl']:z.3f}; but with its "
            f"weights HPL reaches {rows.loc['hpl', 'released']:.3f}, and a score with no knowledge in it "
            f"{erased.loc['no_k', 'released']:.3f}."
        )
        if "all domains" in erased.index:
            rise = (
                erased.loc["all domains"][["released", "erased"]]
                - erased.loc["one domain"][["released", "erased"]]
            )
            cause = (
                "because the average lists more words"
                if rise["erased"] > rise["released"] - TAU
                else "by its weights"
            )
            lead = f"helps, {cause}" if rise["released"] > TAU else "does not help"
            yield (
                f"Averaging the knowledge of many kinds of text {lead}. Agreement rises by {rise['released']:.3f} "
                f"with the authors' own weights, and by {rise['erased']:.3f} with them erased."
            )

    def _sound_gain(self) -> Iterator[str]:
        if (sound := self._read("sound_gains", "setting")) is None:
            return
        gains = sound.iloc[0]
        gain = Estimate(*gains[["MS|D", "MS|D_low", "MS|D_high"]])
        lead = {HOLDS: "helps", SMALLER: "helps a little"}.get(self._claim("ms_d_beats_uniform")["verdict"])
        said = gains.get("Only “said” known")
        yield (
            f"With sound scoring, learned knowledge {lead or 'gives no clear gain'}. MS|D gains {gain.estimate:.3f} over "
            f"the baseline, with a 95% interval from {gain.low:.3f} to {gain.high:.3f}. Leaving knowledge out gains "
            f"{gains.filter(like='No K').iloc[0]:.3f}"
            + ("." if said is None else f", and knowing the one word “said” gains {said:.3f}.")
        )

    def _pictures(self) -> Iterator[str]:
        leads = {
            HOLDS: "We find again that",
            SMALLER: "We find again, more weakly, that",
            NOT_FOUND: "We find no evidence beyond chance that",
            UNCLEAR: "We cannot tell whether",
        }
        verdicts = {words: self._claim(key)["verdict"] for key, words in PICTURES.items()}
        sentences = [
            f"{lead} {'; '.join(claims)}."
            for verdict, lead in leads.items()
            if (claims := [words for words, own in verdicts.items() if own == verdict])
        ]
        if set(verdicts.values()) != {NOT_TESTED}:
            yield " ".join(["The paper also describes what its readers know.", *sentences])

    def _limits(self) -> Iterator[str]:
        if (planted := self._read("planted", "method")) is None:
            return
        gains = planted[planted["strength"] == 2]["gain"]
        yield (
            "A small gain would not show that readers know little, since these topics are few. When we plant made-up "
            f"knowledge worth {gains['true']:.3f} in the same texts, HPL recovers {gains['hpl']:z.3f} of it and MS|D "
            f"{gains['ms_d']:z.3f}."
        )
