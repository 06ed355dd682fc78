"""Text to sentences: Wikimedia's sentencex, with what it does not know about layout and quotations."""

import re
from collections.abc import Iterator
from itertools import pairwise

import regex
import sentencex

from klearn_utils.core.text.markup import without_markup
from klearn_utils.core.text.spelling import THIN_SPACES, WORD

# The languages for which both Snowball and sentencex have rules.
_CODES = {
    "arabic": "ar", "armenian": "hy", "catalan": "ca", "danish": "da", "dutch": "nl", "dutch_porter": "nl",
    "finnish": "fi", "french": "fr", "german": "de", "greek": "el", "hindi": "hi", "italian": "it",
    "polish": "pl", "portuguese": "pt", "russian": "ru", "spanish": "es", "tamil": "ta",
}  # fmt: skip

_PARAGRAPH = re.compile(r"\n\s*\n|\n(?= *[-*•■●▪]\s)")  # a blank line or a bullet; a lone break only wraps
_UNSPACED_END = re.compile("[。！？]+[」』”）]*")  # without spaces, sentencex takes quadratic time
_ITEM = regex.compile(r"[.)](?=\s)(?<=(^|[\n:.!?]|\S)\s*(?<!\S)(\d\d?).)")
_SPACING = re.compile(rf"\s\s+|[^\S {THIN_SPACES}]")
# sentencex never cuts inside a quotation, a bracket or a bulleted item, and these can run for a page.
_QUOTES = re.compile(r"""["'`“”„‘’«»‹›「」『』()\[\]*•■●▪◦](?<!\w['’](?=\w))""")
_NOT_AN_END = regex.compile(
    r"""\.(?:
        (?<=\b(?i:app?rox|ca|env|avg|max|min|est|tel|vol|pp|eq)\.)(?=\ [\p{Sc}~]?\d)  # approx. 25
      | (?<=\b(?:Ms|Sra|bzw|incl|vs|i\.e|e\.g)\.)
      | (?<=(?<![\w'’])\p{L}\.)(?!\ (?:The|It|He|She|They|We|But)\b)  # J. Lee of the U.S. Navy
      | (?<=^\d\d?\.)  # an item's number
      | (?<=\b(?i:der|die|das|de[mns]|im|vom|zu[mr]|(?<!I\ )am)\ \d{1,3}\.)  # im 19. Jahrhundert
      | (?=[-%,;:/]|\p{Lu}{2})  # ASP.NET
    )""",
    regex.VERBOSE,
)
_NOT_AN_ABBREVIATION = regex.compile(r"\.(?<=\b(?:me|[Mm]ay|no|ill|art|fed|miss)\.)(?= +\D)")
_TOKENISED_END = re.compile(r"""[.!?](?<=\s.)(?: [.!?'"”’»)]+)*(?=\s)""")  # whatever case follows
_TRAILER = re.compile(r"""(?:["'”“’»«)\]](?![a-zA-Z])|”| ?\[(?:[\d, –-]+|[a-z]|\w+ \w+)\]| »)*""")
_FOOTNOTE = re.compile(r"\[(?<=[.!?\]\"”]\[)[^\[\]]{1,20}\]")
_LOWER_CASE_NEXT = regex.compile(r"[ ,;]+\p{Ll}+\b")


def split_sentences(text: str, language: str = "english") -> list[str]:
    """Sentences, each on one line and without markup."""
    is_cased = not text.islower()
    return [
        sentence
        for paragraph in _PARAGRAPH.split(_UNSPACED_END.sub(r"\g<0>\n\n", without_markup(text)))
        for item in _items(paragraph)
        for sentence in _sentences(_one_line(item), _CODES.get(language, "en"), is_cased)
        if WORD.search(sentence)
    ]


def _one_line(text: str) -> str:
    """A thin space stays, since it may group a number's digits."""
    return _SPACING.sub(" ", text) if any(map(text.__contains__, THIN_SPACES)) else " ".join(text.split())


def _items(paragraph: str) -> Iterator[str]:
    """The paragraph, cut before each number of a list. A list counts up from its first item."""
    start, expected = 0, None
    for marker in _ITEM.finditer(paragraph):
        before, number = marker[1], int(marker[2])
        if not before or number == expected or (number == 1 and before in "\n:.!?"):
            yield paragraph[start : marker.start(2)]
            start, expected = marker.start(2), number + 1
    yield paragraph[start:]


def _sentences(line: str, code: str, is_cased: bool) -> list[str]:
    """sentencex reads a copy of the same length, in which whatever would mislead it is masked."""
    masked = _FOOTNOTE.sub(lambda note: " " * len(note[0]), _NOT_AN_END.sub(",", line))
    masked = _QUOTES.sub(" ", _NOT_AN_ABBREVIATION.sub("!", masked)).encode(errors="replace").decode()
    for space in THIN_SPACES:  # sentencex panics at one before an initial
        masked = masked.replace(space, " ")
    cuts, start = {0, len(line), *(end.end() for end in _TOKENISED_END.finditer(line))}, 0
    for sentence in map(str.strip, sentencex.segment(code, masked)):
        start = masked.index(sentence, start) + len(sentence)
        if line[start - 2 : start] in (" .", " !", " ?"):
            continue
        end = _TRAILER.match(line, start).end()  # type: ignore[union-attr]
        if not (is_cased and line[start - 1] in ".!?…" and _LOWER_CASE_NEXT.match(line, end)):
            cuts.add(end)
    return [line[start:end].strip() for start, end in pairwise(sorted(cuts))]
