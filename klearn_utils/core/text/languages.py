"""Noticing that a text is not in the language that its units were told."""

import Stemmer

from klearn_utils._support.errors import warn
from klearn_utils.core.text.spelling import ENGLISH, UNSPACED_LETTER
from klearn_utils.core.text.units import Encoded, Units, language_of, stop_words

LEAST_WORDS = 4  # distinct words that must point to another language
LEAST_SHARE = 0.15  # of the running words


def warn_of_another_language(encoded: Encoded, units: Units) -> None:
    """Warn if another language's stop words, or letters that English lacks, far outnumber our stop words."""
    language, tokens = language_of(units), encoded.tokens
    if tokens is None or not (ours := stop_words(language)):
        return
    # Lone letters say little: they are also initials, variables and list marks.
    counted = zip(tokens.words, tokens.occurrences().tolist(), strict=True)
    times = {word: number for word, number in counted if len(word.encode()) > 1}
    known, foreign = ours.intersection(times), frozenset(times) - ours

    def evidence(theirs: frozenset[str]) -> int:
        if len(found := foreign & theirs) < LEAST_WORDS:
            return 0
        support, against = (sum(times[word] for word in words) for words in (found, known - theirs))
        return support if support > max(LEAST_SHARE * len(tokens.word), 4 * against) else 0

    likeliest = max(Stemmer.algorithms(), key=lambda other: evidence(stop_words(other)))
    if evidence(stop_words(likeliest)):
        warn(
            f"The text looks like {likeliest}, but has the stems and stop words of {language}. "
            f'Pass --language {likeliest}, or units=Words("{likeliest}").'
        )
    elif language in ENGLISH and evidence(
        frozenset(word for word in times if not word.isascii() and not UNSPACED_LETTER.match(word))
    ):
        warn("The text does not look like English. Name its language with --language, or units=Words(...).")
