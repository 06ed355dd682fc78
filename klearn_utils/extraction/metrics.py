"""Reference-based metrics for extracted summaries: ROUGE-2 recall and MoverScore."""

import string
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.spatial.distance import cdist

from klearn_utils._support.storage import remembered
from klearn_utils.text.embeddings import load_model, token_vectors
from klearn_utils.text.units import Words, bigrams, stop_words

MOVER_MODEL = "distilbert/distilbert-base-uncased"
MAX_TOKENS = 512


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
    different calls do not compare.
    """
    return _mover_score(list(map(list, summaries)), list(map(list, references)), model)


@remembered
def _mover_score(summaries: list[list[str]], references: list[list[str]], model: str) -> list[np.ndarray]:
    import ot

    tokenizer, _ = load_model(model)
    ignored = stop_words("english") | set(string.punctuation)

    def masses(texts: list[str]) -> dict[int, float]:
        held = Counter(
            chain(*map(set, tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]))
        )
        pieces = dict(zip(held, tokenizer.convert_ids_to_tokens(list(held)), strict=True))
        return {
            token: 0.0
            if piece.startswith("##") or piece in ignored
            else np.log((len(texts) + 1) / (held[token] + 1))
            for token, piece in pieces.items()
        }

    def cloud(
        ids: list[int], vectors: np.ndarray, mass_of: dict[int, float]
    ) -> tuple[np.ndarray, np.ndarray]:
        mass = np.array([mass_of[token] for token in ids])
        kept = vectors[mass > 0].astype(float)
        return mass[mass > 0] / (mass.sum() or 1), kept / np.linalg.norm(kept, axis=1, keepdims=True)

    def similarity(first: tuple[np.ndarray, np.ndarray], second: tuple[np.ndarray, np.ndarray]) -> float:
        if not len(first[0]) or not len(second[0]):
            return -1.0  # the least that unit vectors allow
        return 1 - float(ot.emd2(first[0], second[0], cdist(first[1], second[1])))

    summary_mass, reference_mass = masses(list(chain(*summaries))), masses(list(chain(*references)))
    scores = []
    for written, wanted in zip(summaries, references, strict=True):
        texts = list(dict.fromkeys(written + wanted))
        encoded = {
            texts[position]: (ids, vectors)
            for position, ids, vectors in token_vectors(model, texts, MAX_TOKENS)
        }
        targets = [cloud(*encoded[text], reference_mass) for text in wanted]
        clouds = {text: cloud(*encoded[text], summary_mass) for text in written}
        means = {
            text: np.mean([similarity(own, target) for target in targets]) for text, own in clouds.items()
        }
        scores.append(np.array([means[text] for text in written]))
    return scores
