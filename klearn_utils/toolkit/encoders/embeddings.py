"""Sentences as vectors, each computed once and kept in the cache."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from klearn_utils._support.errors import KLearnError
from klearn_utils._support.storage import cache_folder
from klearn_utils.toolkit.encoders.pretrained import fetched_revision, read_card, token_vectors

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def embed(texts: Sequence[str], model: str = SENTENCE_MODEL) -> np.ndarray:
    """Unit vectors, a row a text, pooled and prefixed as the model's card says."""
    path = cache_folder() / "embeddings.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            return _embed(texts, model, path)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                raise
            path.unlink(missing_ok=True)
            return _embed(texts, model, path)
    except (sqlite3.Error, OSError) as error:
        raise KLearnError(f"Cannot use the cache {path}: {error}. Delete it, or set KLEARN_CACHE.") from error


def _embed(texts: Sequence[str], model: str, path: Path) -> np.ndarray:
    commit = fetched_revision(model)
    card = read_card(model, commit)
    keys = {
        text: hashlib.sha256(f"{commit or model}{card}{text}".encode(errors="replace")).digest()
        for text in texts
    }
    with closing(sqlite3.connect(path, timeout=300)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        stored = {
            text: np.frombuffer(row[0], np.float32)
            for text, key in keys.items()
            for row in store.execute("SELECT vector FROM vectors WHERE key = ?", (key,))
        }
        # SQLite reads the lost end of a cut-off file as zeros.
        found = {text: vector for text, vector in stored.items() if abs(vector @ vector - 1) < 1e-5}
        missing = [text for text in keys if text not in found]
        for position, ids, vectors in token_vectors(
            model, [card.prefix + text for text in missing], card.max_tokens
        ):
            found[missing[position]] = card.pool(ids, vectors)
        with store:
            new = [(keys[text], found[text].tobytes()) for text in missing]
            store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", new)
    return np.array([found[text] for text in texts])
