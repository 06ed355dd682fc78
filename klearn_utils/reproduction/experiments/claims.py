"""The project's answer in plain words. Each sentence is chosen by the numbers that the other notebooks saved."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pandas as pd

from klearn_utils.reproduction.claims.statements import TAU
from klearn_utils.reproduction.claims.verdicts import HOLDS, NOT_FOUND, SMALLER, UNCLEAR
from klearn_utils.reproduction.figures.gain import RESULTS
from klearn_utils.reproduction.study import paper
from klearn_utils.reproduction.study.suites import Suite, title
from klearn_utils.toolkit.methods.registry import label

CLAIM = (
    "The paper's claim: a good summary leaves out what its reader already knows. The authors learn that knowledge, "
    "from example summaries or from ratings, as a list of words with a weight for each. A summary score that uses it, "
    "they report, agrees with human ratings much better than a baseline in which every word is equally known."
)
WHAT_WE_RAN = {
    "open": "What we ran: every table and figure, on the paper's own rated summaries of 92 news topics, from a "
    "contest called TAC. The articles that they summarize need a licence, so we rebuilt those from the sentences "
    "that the summaries copy.",
    "tac": "What we ran: every table and figure, on the paper's own news articles, summaries and ratings, from a "
    "contest called TAC.",
    "offline": "What we ran: the same methods on research papers, since this run downloads nothing. These are not "
    "the paper's data, so what follows tests the methods, and is no verdict on the paper.",
}
CAVEAT = (
    "We could check this only because the authors published their code. Our articles are not theirs, and that code "
    "may not be the version behind the paper. So this suggests how their numbers arose, and does not prove it."
)
# The paper's further claims, each in words that need no table.
PICTURES = {
    "known_words": "words such as “said” are known",
    "references_rank_higher": "learned knowledge ranks people's summaries higher",
    "news_similar": "collections of news share their knowledge",
    "extracts_keep_up": "the score picks sentences as well as standard summarizers do",
    "hpl_extracts": "learned knowledge improves the choice of sentences",
    "unknown_words": "words such as “kill” are unknown",
    "annotators_differ": "the people who rated differ in what they know",
    "news_central": "news lies at the centre of all kinds of text",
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
        rows = ["uniform", "ms_d", "hpl", "no_k"]
        if table1 is None or not set(rows) <= set(table1.index):
            return None
        main, deciding = (table1[table1["corpus"] == name] for name in (self.suite.main, self.suite.deciding))
        columns = {
            "The paper": main["paper_tau"],
            "Our rerun of their steps": main["released_tau"],
            "Our version, without the handicap": deciding["tau"],
        }
        shown = pd.DataFrame(columns).reindex(rows).rename(index=RESULTS)
        return shown.rename_axis("Agreement with human ratings")

    def table_caption(self) -> str:
        caption = (
            "Agreement is a rank correlation: 0 is chance, and 1 is ranking summaries exactly as people do. With "
            "knowledge dropped, the score rewards only varied words that are close to the articles."
        )
        if self.suite.systems_only:
            caption += " The last column ranks only machine-written summaries, which lifts all of its rows."
        if self.suite.name == "open":
            caption += " Rebuilt articles would be unfair to people's summaries, since they lack some of their words."
        return caption

    def what_we_found(self) -> str:
        erased, sound = self._read("weights_erased", "result"), self._read("sound_gains", "setting")
        if erased is None or sound is None:
            return "This run lacks Table 1 or the study of its gain, so it gives no overall answer."
        kept, flat = (erased[column] - erased.loc["uniform", "released"] for column in ("released", "erased"))
        cause = (
            "The score rewards a word for being new to the reader, but in the authors' code only if the word is on the "
            "list. So a new name earns nothing, which handicaps the baseline."
        )
        if self._claim("ms_d_beats_uniform")["comes_out"] not in ("yes", "smaller"):
            rerun = f"following the authors' steps does not give the published gain here. {cause}"
        elif flat["ms_d"] < 0.75 * kept["ms_d"]:
            rerun = f"the main gain replicates, and it needs the learned weights. {cause}"
        else:
            rerun = (
                f"the main gain replicates, but in our rerun learned knowledge explains little of it. {cause}"
            )
            if kept["ms_d"] == kept["no_k"]:
                rerun += " Their best method's list ends up empty, which turns the reward off and the handicap with it."
        gain = sound["MS|D"]
        fair = f"learned knowledge does help, by {gain.iloc[0]:z.3f}"
        if gain.max() > gain.iloc[0]:
            fair += f" (up to {gain.max():z.3f} if people's summaries are ranked too)"
        fair += f", where the paper reports {paper.gain('ms_d')}"
        if self._claim("ms_d_beats_uniform")["verdict"] not in (HOLDS, SMALLER):
            fair = "learned knowledge gives no clear gain"
        return f"What we found: {rerun} Without the handicap, {fair}."

    def opening(self) -> list[str]:
        """What the paper claims, what we ran, and what we found."""
        found = [CLAIM, WHAT_WE_RAN[self.suite.name], self.what_we_found()]
        return [*found, CAVEAT] if self.suite.name == "open" else found

    def findings(self) -> list[str]:
        parts = self._their_steps(), self._averaging(), self._sound_gain(), self._pictures(), self._limits()
        return [f"{number}. {text}" for number, text in enumerate(chain(*parts), 1)]

    def _their_steps(self) -> Iterator[str]:
        if (erased := self._read("weights_erased", "result")) is None:
            return
        rows = erased.loc[["uniform", "ms_u", "ms_d", "hpl"]]
        gap = (rows["released"] - rows["paper"]).abs().max()
        gain, adds = erased["released"] - erased.loc["uniform", "released"], rows["weights_add"]
        outcome = "roughly replicate" if gap < 0.05 else "do not replicate"
        if self.suite.name == "offline":
            outcome = "are for other data, and need not come out here"
        yield (
            f"The paper's main numbers {outcome} under the authors' own "
            f"steps. The baseline and the three learners in their code are within {gap:z.3f} of the published agreement. "
            f"MS|D, which learns from example summaries, gains {gain['ms_d']:z.3f} over the baseline (the paper: "
            f"{paper.gain('ms_d')}). HPL, which learns from ratings, gains {gain['hpl']:z.3f} (the paper: "
            f"{paper.gain('hpl')})."
        )
        ms_d = f"Erasing MS|D's learned weights, and keeping its list of words, costs {adds['ms_d']:z.3f}."
        if gain["ms_d"] == gain["no_k"]:
            ms_d = "Under their steps MS|D's weights come out undefined, so it scores as if it had no knowledge at all."
        owed = "little" if max(adds["ms_u"], adds["ms_d"]) < TAU else "something"
        needs = "does need" if adds["hpl"] >= TAU else "does not need"
        yield (
            f"The learners from example summaries owe {owed} to the weights that they learn. {ms_d} Its simpler form, "
            f"MS|U, gains {gain['ms_u']:z.3f}, and {gain['ms_u'] - adds['ms_u']:z.3f} with its weights erased. "
            f"HPL {needs} its weights: erasing them costs it {adds['hpl']:z.3f}."
        )

    def _averaging(self) -> Iterator[str]:
        if (theirs := self._read("fig4_erased", "claim")) is None:
            return
        kept, flat = theirs["as released"], theirs["weights erased"]
        yield (
            f"Averaging the knowledge of many readers {'helps' if kept.min() > TAU else 'does not always help'} under the "
            f"authors' steps{', partly because an average lists more words' if flat.min() > TAU else ''}. Averaging over "
            f"kinds of text gains {kept['averaging_domains']:z.3f}, and {flat['averaging_domains']:z.3f} with the weights "
            f"erased. Averaging over the people who rated gains {kept['averaging_annotators']:z.3f}, and "
            f"{flat['averaging_annotators']:z.3f} with the weights erased."
        )

    def _sound_gain(self) -> Iterator[str]:
        sound, choices = self._read("sound_gains", "setting"), self._read("our_choices", "setting")
        if sound is None or choices is None:
            return
        gains = sound.iloc[0]
        lead = {HOLDS: "helps", SMALLER: "helps a little"}.get(self._claim("ms_d_beats_uniform")["verdict"])
        sentences = [
            f"Without the handicap, learned knowledge {lead or 'gives no clear gain'}.",
            f"MS|D gains {gains['MS|D']:z.3f} over the baseline, with a 95% interval from {gains['MS|D_low']:z.3f} to "
            f"{gains['MS|D_high']:z.3f}, and {choices.loc['stop words kept', 'MS|D']:z.3f} if words such as "
            "“the” are kept.",
        ]
        if (said := gains.get("Only “said” known")) is not None:
            sentences.append(f"Knowing the one word “said” gains {said:z.3f}.")
        sentences.append(f"Dropping knowledge from the score gains {gains[label('no_k')]:z.3f}.")
        ahead = choices[label("no_k")] - choices["MS|D"]
        favour = ahead.filter(like="rebuilt sources").mean() - ahead.filter(like="real sources").mean()
        if self.suite.name == "open" and favour > TAU:
            sentences.append(
                f"But on two other corpora, rebuilding the articles favours that over MS|D by {favour:.2f}, so we cannot "
                "say which of the two is better."
            )
        yield " ".join(sentences)

    def _pictures(self) -> Iterator[str]:
        leads = {
            (HOLDS, SMALLER): ("We too find", "that"),
            (UNCLEAR,): ("We cannot tell", "whether"),
            (NOT_FOUND,): ("Our tests, which have limits, do not show", "that"),
        }
        sentences = []
        for verdicts, (lead, joint) in leads.items():
            claims = [words for key, words in PICTURES.items() if self._claim(key)["verdict"] in verdicts]
            if claims:
                sentences.append(f"{lead} {'; '.join(f'{joint} {claim}' for claim in claims)}.")
        if sentences:
            yield " ".join(["The paper makes further claims about its readers.", *sentences])

    def _limits(self) -> Iterator[str]:
        planted, table1 = self._read("planted", "method"), self._read("table1", "method")
        if planted is None or table1 is None or not {"uniform", "hpl", "no_k"} <= set(table1.index):
            return
        found = planted[planted["strength"] == 2]["gain"]
        taus = table1.pivot(columns="corpus", values="tau")
        gains = taus - taus.loc["uniform"]
        best = str(gains.loc["hpl"].idxmax())
        yield (
            "Our gains are no upper limit on what readers know. When we plant made-up knowledge worth "
            f"{found['true']:z.3f} in the same texts, HPL recovers {found['hpl']:z.3f} of it and MS|D "
            f"{found['ms_d']:z.3f}. "
            f"Of all our corpora HPL gains most on {title(best)}: {gains.loc['hpl', best]:z.3f}, where dropping knowledge "
            f"from the score gains {gains.loc['no_k', best]:z.3f}."
        )
