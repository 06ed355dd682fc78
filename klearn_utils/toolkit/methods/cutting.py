"""Cutting a text to a word budget."""

from itertools import islice

import regex

from klearn_utils._support.errors import require_at_least
from klearn_utils.core.text.spelling import UNSPACED_LETTER

_BUDGET_WORD = regex.compile(rf"{UNSPACED_LETTER.pattern}|[\S--{UNSPACED_LETTER.pattern}]+", regex.V1)


def first_words(text: str, words: int) -> str:
    """The start of a text, to so many words as `word_count` counts them."""
    require_at_least("words", words, 1)
    first_too_many = next(islice(_BUDGET_WORD.finditer(text), words, None), None)
    return text if first_too_many is None else text[: first_too_many.start()].rstrip()
