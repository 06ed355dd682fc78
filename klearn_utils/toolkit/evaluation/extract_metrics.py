"""Reference-based metrics for extracted summaries: ROUGE-2 recall and MoverScore."""

import string
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from klearn_utils._support.cache import remembered
from klearn_utils._support.errors import KLearnError
from klearn_utils.core.text.units import Words, bigrams, stop_words
from klearn_utils.toolkit.encoders.pretrained import fetched_revision, load_model, token_ids, token_vectors

MOVER_MODEL = "distilbert/distilbert-base-uncased"
MAX_TOKENS = 512
TOPICS_AT_A_TIME = 16  # enough texts to batch by length, and few enough vectors to hold

Cloud = tuple[np.ndarray, np.ndarray]  # the masses of a text's tokens, and their unit vectors


def rouge_2(summaries: Sequence[str], references: Sequence[str], units: Words | None = None) -> np.ndarray:
    """Each summary's recall of the references' bigrams, averaged over references; stemmed, no stop words."""
    pairs = bigrams((units or Words()).encode([*summaries, *references]), across_stop_words=True).toarray()
    written, wanted = pairs[: len(summaries), None], pairs[len(summaries) :]
    return (np.minimum(written, wanted).sum(axis=2) / np.maximum(wanted.sum(axis=1), 1)).mean(axis=1)


def mover_score(
    summaries: Sequence[Sequence[str]], references: Sequence[Sequence[str]], model: str = MOVER_MODEL
) -> list[np.ndarray]:
    """MoverScore v2 as 1 - EMD, averaged over references: for each topic, a value for each summary.

    A token's mass is its IDF within this call's summaries, or within its references, so scores from
    different calls do not compare. Where the IDF leaves a text no mass, as when it is alone, its tokens weigh alike.
    """
    if any(isinstance(texts, str) for texts in (*summaries, *references)):
        raise KLearnError("MoverScore takes a list of summaries and a list of references for each topic.")
    return _mover_score(
        list(map(list, summaries)), list(map(list, references)), model, fetched_revision(model)
    )


@remembered
def _mover_score(
    summaries: list[list[str]], references: list[list[str]], model: str, _revision: str
) -> list[np.ndarray]:
    summary_idf, reference_idf = (_idf(list(chain(*texts)), model) for texts in (summaries, references))
    topics, scores = list(zip(summaries, references, strict=True)), []
    for start in range(0, len(topics), TOPICS_AT_A_TIME):
        batch = topics[start : start + TOPICS_AT_A_TIME]
        texts = list(dict.fromkeys(text for written, wanted in batch for text in written + wanted))
        encoded = {texts[n]: (ids, vectors) for n, ids, vectors in token_vectors(model, texts, MAX_TOKENS)}
        for written, wanted in batch:
            targets = [_cloud(*encoded[text], reference_idf) for text in wanted]
            clouds = {text: _cloud(*encoded[text], summary_idf) for text in written}
            means = {
                text: np.mean([_similarity(own, other) for other in targets]) for text, own in clouds.items()
            }
            scores.append(np.array([means[text] for text in written]))
    return scores


def _idf(texts: list[str], model: str) -> dict[int, float]:
    """Of the tokens that count: no stop word, punctuation, or later piece of a word."""
    tokenizer, _ = load_model(model)
    ignored = stop_words("english") | {*string.punctuation, tokenizer.cls_token, tokenizer.sep_token}
    held = Counter(token for windows in token_ids(model, texts, MAX_TOKENS) for token in set(chain(*windows)))
    return {
        token: np.log((len(texts) + 1) / (held[token] + 1))
        for token, piece in zip(held, tokenizer.convert_ids_to_tokens(list(held)), strict=True)
        if not piece.startswith("##") and piece not in ignored
    }


def _cloud(ids: list[int], vectors: np.ndarray, idf: dict[int, float]) -> Cloud:
    mass = np.array([idf.get(token, 0.0) for token in ids])
    if not mass.any():
        mass = np.array([token in idf for token in ids], dtype=float)
    kept = vectors[mass > 0].astype(float)
    return mass[mass > 0] / (mass.sum() or 1), kept / np.linalg.norm(kept, axis=1, keepdims=True)


def _similarity(first: Cloud, second: Cloud) -> float:
    import ot

    if not len(first[0]) or not len(second[0]):
        return -1.0  # the least that unit vectors allow
    distances = np.sqrt(np.maximum(2 - 2 * first[1] @ second[1].T, 0))
    return 1 - float(ot.emd2(first[0], second[0], distances))
