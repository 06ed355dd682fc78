"""What counts as one word, and the one spelling that its variants share."""

import re
import unicodedata

import regex

from klearn_utils.core.text.markup import masked, without_markup

ENGLISH = ("english", "porter")
_DECIMAL_POINT = (*ENGLISH, "arabic", "hindi", "irish", "nepali", "persian", "sesotho", "tamil", "yiddish")

# Scripts written without spaces get one unit a character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_CHARACTER = rf"[\p{{L}}&&[{_UNSPACED}]]"
_LETTER = rf"[\p{{L}}\p{{N}}--[{_UNSPACED}]]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}\p{{Cf}}--\u200b]*"
_APOSTROPHE = "['’‘ʼ´′`]"
THIN_SPACES = "\u00a0\u2009\u202f"


def _word_pattern(joint: str) -> str:
    return rf"{_CHARACTER}\p{{M}}*|{_RUN}(?:(?:{joint}){_RUN})*"


UNSPACED_LETTER = regex.compile(_CHARACTER, regex.V1)
WORD = regex.compile(_word_pattern(r"(?<=\d)\.(?=\d)"), regex.V1)
_TURKISH_WORD = regex.compile(_word_pattern(r"(?<=\d)\.(?=\d)|'"), regex.V1)  # its stemmer cuts at the '
_INVISIBLE = regex.compile(r"(?V1)[\p{Cf}--\u200b]")  # soft hyphens and joiners; U+200B is a space

_FIGURES = re.compile(r"(?<!\d)\d++(?:[.,'’٫٬]\d+)+")
_GROUPED = re.compile(
    r"(?!0)(\d{1,3}(?:([.,'’٬])\d{3})(?:\2\d{3})*|\d\d?(?:,\d\d)+,\d{3})(?:(?!\2)[.,٫](\d+))?"
)
_GAPPED = r"(?<!\d)(?<!\d[.,:/])[1-9]\d{{0,2}}(?:[{}]\d{{3}})+(?!\d)"
_THINLY_GAPPED, _SPACE_GAPPED = (
    re.compile(_GAPPED.format(gaps)) for gaps in (THIN_SPACES, THIN_SPACES + " ")
)

_CONTRACTION = re.compile(rf"(?i)(?:\b(ca|wo|sha|ai))?n{_APOSTROPHE}t\b|{_APOSTROPHE}(ll|ve|re|d|m|s)\b")
_IN_FULL = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_IN_FULL |= {"ll": "will", "ve": "have", "re": "are", "d": "had", "m": "am", "s": "s"}


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).casefold())


def prepared(text: str, language: str) -> str:
    """The text without markup, and with no ASCII space inside a word."""
    text = without_markup(text)
    if language in ENGLISH:
        return text.replace(" n't", "n't")  # tokenised text has "ca n't"
    return text if language in _DECIMAL_POINT else _SPACE_GAPPED.sub(_closed_up, text)


def words_in(text: str, language: str) -> list[str]:
    """The folded words of a prepared text, with contractions in full and numbers ungrouped."""
    text = _FIGURES.sub(lambda figures: _number(figures[0], language), _THINLY_GAPPED.sub(_closed_up, text))
    if language == "turkish":  # its two i's fold differently from every other language's
        text = unicodedata.normalize("NFC", text).replace("İ", "i").replace("I", "ı")
        return _TURKISH_WORD.findall(fold(re.sub(_APOSTROPHE, "'", text)))
    if language in ENGLISH:
        text = _CONTRACTION.sub(_in_full, text)
    elif language in ("dutch", "dutch_porter", "german"):
        text = re.sub(rf"(?i){_APOSTROPHE}s\b", "", text)
    return WORD.findall(text.lower() if text.isascii() else fold(text))


def word_edges(text: str, language: str) -> list[int]:
    """Where a raw text can be cut into words and what lies between, with no change to its units."""
    gaps = THIN_SPACES if language in _DECIMAL_POINT else THIN_SPACES + " "
    joint = rf"{_APOSTROPHE}+|(?<=\d)(?:[.,٫٬](?=\d)|[{gaps}]+(?=\d{{3}}(?!\d)))| (?=n't)"
    words = regex.finditer(
        rf"(?V1)(?:{_APOSTROPHE}{{1,9}}(?=(?i:ll|ve|re|d|m)\b))?(?:{_word_pattern(joint)})", masked(text)
    )
    return sorted({0, len(text), *(edge for word in words for edge in word.span())})


def _closed_up(number: re.Match[str]) -> str:
    return "".join(number[0].split())


def _number(figures: str, language: str) -> str:
    """Digits with at most a decimal point. Only a lone mark, as in 1,200 or 1.200, is read by the language."""
    decimal_mark = "." if language in _DECIMAL_POINT else ","
    whole, _, fraction = figures.replace("٫", decimal_mark).partition(decimal_mark)
    if whole.isdigit() and fraction.isdigit():
        return f"{whole}.{fraction}"
    if grouped := _GROUPED.fullmatch(figures):
        return re.sub(r"\D", "", grouped[1]) + (f".{grouped[3]}" if grouped[3] else "")
    return figures  # a list, a date or a version


def _in_full(contraction: re.Match[str]) -> str:
    verb, ending = (_IN_FULL.get(fold(part or ""), "") for part in contraction.groups())
    return f" {ending}" if ending else f"{verb} not"
