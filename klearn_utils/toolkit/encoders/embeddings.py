"""Sentences as vectors, each computed once and kept in the cache."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress

import numpy as np

from klearn_utils._support.storage import cache_folder
from klearn_utils.toolkit.encoders.pretrained import fetched_revision, read_card, token_vectors

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def embed(texts: Sequence[str], model: str = SENTENCE_MODEL) -> np.ndarray:
    """Unit vectors, a row a text, pooled and prefixed as the model's card says."""
    commit = fetched_revision(model)
    card = read_card(model, commit)
    keys = {
        text: hashlib.sha256(f"{commit or model}{card}{text}".encode(errors="replace")).digest()
        for text in texts
    }
    found = _stored(keys)
    missing = [text for text in keys if text not in found]
    if missing:
        prefixed = [card.prefix + text for text in missing]
        for position, ids, vectors in token_vectors(model, prefixed, card.max_tokens):
            found[missing[position]] = card.pool(ids, vectors)
        _keep({keys[text]: found[text].tobytes() for text in missing})
    return np.array([found[text] for text in texts])


def _stored(keys: Mapping[str, bytes]) -> dict[str, np.ndarray]:
    """The vectors that the cache holds unharmed."""
    found = {}
    with suppress(sqlite3.Error, OSError), _cache() as cache:
        for text, key in keys.items():
            for vector, checksum in cache.execute("SELECT vector, crc FROM embeddings WHERE key = ?", (key,)):
                if isinstance(vector, bytes) and zlib.crc32(key + vector) == checksum:
                    found[text] = np.frombuffer(vector, np.float32)
    return found


def _keep(vectors: Mapping[bytes, bytes]) -> None:
    """A cache that cannot be written costs only time."""
    rows = [(key, vector, zlib.crc32(key + vector)) for key, vector in vectors.items()]
    with suppress(sqlite3.Error, OSError), _cache() as cache:
        cache.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?)", rows)


@contextmanager
def _cache() -> Iterator[sqlite3.Connection]:
    """A file that turns out to be damaged is deleted, so that the next use starts a new one."""
    path = cache_folder() / "embeddings.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=300)) as cache, cache:
            cache.execute(
                "CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, vector BLOB, crc INT)"
            )
            yield cache
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"):
            path.unlink(missing_ok=True)
        raise
