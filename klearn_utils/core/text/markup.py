"""What web pages, spreadsheets and models leave in a text: tags, entities and escapes."""

import html
import re
from html.entities import html5

_ESCAPE = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w+);|_x(00[\dA-Fa-f]{2})_")
# A name in mixed case, or words with no attribute's "=", are prose: List<String>, x<y and z>w.
_TAG = re.compile(
    r"<(?:(?i:(script|style)\b[^<>]*+>(?:[^<]|<(?!/?\1))*+</\1)"
    r"|!--(?:(?!<!--|-->)[\s\S])*+--"
    r"|(?i:!doctype|\?xml)[^<>]*+"
    r"|/?(?P<name>[a-z][a-z\d_:-]*+|[A-Z][A-Z\d_:-]*+|\|\w+\|)"
    r"(?:(?:\s++[\w:-]++)++=(?:\"[^\"<]*+\"|'[^'<]*+'|[^\s<>]++)(?:\s++[\w:-]++(?!=))*+)*+\s*+/?)>"
)
_BRACKET = re.compile(r"-(?:[lr][rsc]b|[LR][RSC]B)-")  # as the Penn Treebank writes them
_BREAKS = re.compile(r"(?i)n|t|s|q|br|p|div|li|tr|td|th|h\d|title|blockquote")


def without_markup(text: str) -> str:
    """The text as it would be shown. A tag that ends a line or a sentence leaves a blank line."""
    if "&" in text or "_" in text:
        text = _ESCAPE.sub(_character, text)
    if "<" in text:
        text = _TAG.sub(lambda tag: "\n\n" if _BREAKS.fullmatch(tag["name"] or "") else " ", text)
    return _BRACKET.sub(lambda bracket: "(" if bracket[0][1] in "lL" else ")", text)


def masked(text: str) -> str:
    """A copy of the same length, with tags blanked and each escape filled with its character."""
    text = _ESCAPE.sub(
        lambda escape: (_character(escape) * len(escape[0]) or escape[0])[: len(escape[0])], text
    )
    for markup in (_TAG, _BRACKET):
        text = markup.sub(lambda found: "\0" * len(found[0]), text)
    return text


def _character(escape: re.Match[str]) -> str:
    name, code = escape.groups()
    if code:
        return chr(int(code, 16))
    if name.startswith("#"):
        return html.unescape(f"&{name};")
    return html5.get(f"{name};", escape[0].replace("amp;", ""))
