"""Pretrained encoders: loading them, running them, and keeping what they return."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from typing import Any

import numpy as np
from tqdm import tqdm

from klearn_utils._support.errors import KLearnError, UnavailableError
from klearn_utils._support.storage import cache_folder

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BATCH_TOKENS = 2048


@cache
def load_model(name: str) -> tuple[Any, Any]:
    """A tokenizer and a model, by Hugging Face name or from a folder."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModel.from_pretrained(name, trust_remote_code=False)
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False), model.eval()
    except (OSError, ValueError, RuntimeError) as error:
        raise UnavailableError(
            f"The model {name} could not be loaded ({type(error).__name__}). Check its name and that "
            "huggingface.co can be reached, or name a folder that holds a copy."
        ) from error


def token_vectors(
    name: str, texts: Sequence[str], max_tokens: int
) -> Iterator[tuple[int, list[int], np.ndarray]]:
    """Each text's position, token ids and last-layer vectors. Like lengths run together, to spare padding."""
    import torch

    tokenizer, model = load_model(name)
    ids = tokenizer(list(texts), truncation=True, max_length=max_tokens)["input_ids"]
    waiting = sorted(range(len(ids)), key=lambda position: -len(ids[position]))
    with tqdm(total=len(ids), desc="embedding", unit=" texts", leave=False, disable=None) as progress:
        while waiting:
            size = max(1, BATCH_TOKENS // len(ids[waiting[0]]))
            batch, waiting = waiting[:size], waiting[size:]
            inputs = tokenizer.pad({"input_ids": [ids[position] for position in batch]}, return_tensors="pt")
            with torch.inference_mode():
                states = model(**inputs).last_hidden_state.numpy()
            for position, state, mask in zip(batch, states, inputs["attention_mask"].numpy(), strict=True):
                yield position, ids[position], state[mask == 1]
            progress.update(len(batch))


def embed(texts: Sequence[str], model: str = SENTENCE_MODEL) -> np.ndarray:
    """Mean-pooled unit vectors, a row a text. Each is computed once and kept in the cache."""
    keys = {text: hashlib.sha256(f"{model}\0{text}".encode(errors="replace")).digest() for text in texts}
    path = cache_folder() / "embeddings.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=300)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            found = {
                text: row[0]
                for text, key in keys.items()
                for row in store.execute("SELECT vector FROM vectors WHERE key = ?", (key,))
            }
            missing = [text for text in keys if text not in found]
            for position, _, states in token_vectors(model, missing, 256) if missing else ():
                mean = states.mean(axis=0)
                found[missing[position]] = (mean / np.linalg.norm(mean)).astype(np.float32).tobytes()
            with store:
                new = [(keys[text], found[text]) for text in missing]
                store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new)
    except (sqlite3.Error, OSError) as error:
        raise KLearnError(f"Cannot use the cache {path}: {error}. Delete it, or set KLEARN_CACHE.") from error
    return np.array([np.frombuffer(found[text], np.float32) for text in texts])
