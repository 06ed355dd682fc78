"""Pretrained encoders: which weights a name stands for, what their card asks, and running them."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from klearn_utils._support.errors import KLearnError, UnavailableError, some

BATCH_TOKENS = 2048
POOLINGS = ("mean", "cls", "max")


def revision(name: str) -> str | None:
    """The commit of a model's downloaded copy, or a digest of its folder. Nothing is loaded or fetched."""
    if Path(name).is_dir():
        files = sorted(path for path in Path(name).glob("[!.]*") if path.is_file())
        digests = [
            _digest(path.resolve(), path.stat().st_ctime_ns, path.stat().st_mtime_ns) for path in files
        ]
        return hashlib.sha256(b"".join(digests)).hexdigest()[:40]
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:  # not a name that the hub allows
        return None
    return Path(config).parent.name if isinstance(config, str) else None


@cache
def _digest(path: Path, *_times_of_change: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def fetched_revision(name: str) -> str:
    """The revision that `load_model` gives, after downloading the model if need be."""
    if not revision(name):
        load_model(name)
    return revision(name) or ""


def load_model(name: str) -> tuple[Any, Any]:
    """A tokenizer and a model, by Hugging Face name or from a folder. A downloaded copy is never updated."""
    return _load(name, revision(name) or "main")


@cache
def _load(name: str, commit: str) -> tuple[Any, Any]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model, tokenizer = (
            kind.from_pretrained(name, revision=commit, trust_remote_code=False)
            for kind in (transformers.AutoModel, transformers.AutoTokenizer)
        )
    except Exception as error:  # each file format has errors of its own
        raise UnavailableError(
            f"The model {name} could not be loaded ({type(error).__name__}). Check its name and that "
            "huggingface.co can be reached, or name a folder that holds a copy."
        ) from error
    if _writes_text(model.config) or tokenizer.pad_token is None:
        raise KLearnError(f"The model {name} writes text. Name an encoder, such as a BERT.")
    return tokenizer, model.float().eval()


def _writes_text(config: Any) -> bool:
    """Whether a token sees only those before it. BERT's family can be run either way, and says which."""
    from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, MODEL_FOR_MASKED_LM_MAPPING

    if type(config) in MODEL_FOR_MASKED_LM_MAPPING:
        return config.is_encoder_decoder or getattr(config, "is_decoder", False)
    return config.is_encoder_decoder or type(config) in MODEL_FOR_CAUSAL_LM_MAPPING


@dataclass(frozen=True)
class Card:
    """How a model's makers say to embed a sentence."""

    pooling: str = "mean"
    max_tokens: int = 512
    prefix: str = ""

    def pool(self, ids: list[int], vectors: np.ndarray) -> np.ndarray:
        if self.pooling == "cls":
            vectors = vectors[np.equal(ids, ids[0])]  # a long text has one for each window
        pooled = vectors.max(axis=0) if self.pooling == "max" else vectors.mean(axis=0)
        return pooled / np.linalg.norm(pooled)


@cache
def read_card(name: str, commit: str) -> Card:
    """From the files of sentence-transformers. A model without them is mean-pooled."""

    def settings(file: str) -> Any:
        try:
            return json.loads(_text_of(name, commit, file) or "{}")
        except json.JSONDecodeError as error:
            raise KLearnError(f"The file {file} of the model {name} is damaged: {error}.") from error

    modules = {module["type"].rpartition(".")[2]: module["path"] for module in settings("modules.json")}
    pooling = settings(f"{modules.get('Pooling', '1_Pooling')}/config.json")
    if "Pooling" in modules and not pooling:
        raise KLearnError(f"The model {name} lacks {modules['Pooling']}/config.json, which says how to pool.")
    flagged = [
        re.sub("pooling_mode_|_tokens?$", "", key)
        for key, on in pooling.items()
        if on is True and "mode_" in key
    ]
    mode = str(pooling.get("pooling_mode") or "+".join(flagged) or "mean")
    if lacking := ({mode} - {*POOLINGS}) | (modules.keys() - {"Transformer", "Pooling", "Normalize"}):
        raise KLearnError(
            f"The model {name} needs {some(sorted(lacking))}. Name one with {some(POOLINGS)} pooling and no further layer."
        )
    prompts = settings("config_sentence_transformers.json")
    prefix = prompts.get("prompts", {}).get(prompts.get("default_prompt_name"))
    if prefix is None:
        prefix = "query: " if _is_e5(name, commit) else ""
    if prefix and mode != "cls" and not pooling.get("include_prompt", True):
        raise KLearnError(
            f"The model {name} pools without its prompt (include_prompt). Name one that does not."
        )
    return Card(mode, settings("sentence_bert_config.json").get("max_seq_length") or Card.max_tokens, prefix)


def _is_e5(name: str, commit: str) -> bool:
    """That family asks for its prefix in prose alone."""
    if re.search(r"(?i)\be5\b", Path(name).name):
        return True
    return 'start with "query: "' in _text_of(name, commit, "README.md")


def _text_of(name: str, commit: str, file: str) -> str:
    """One of a model's files, or nothing if it is known to have no such file."""
    try:
        path = Path(name, file) if Path(name).is_dir() else _downloaded(name, commit, file)
        return path.read_text(encoding="utf-8", errors="replace") if path and os.path.lexists(path) else ""
    except OSError as error:
        raise UnavailableError(
            f"The model {name} may say in {file} how to embed a text, and that file cannot be read "
            f"({type(error).__name__}). Run once where huggingface.co can be reached, or name a folder that "
            "holds a whole copy."
        ) from error


def _downloaded(name: str, commit: str, file: str) -> Path | None:
    from huggingface_hub import _CACHED_NO_EXIST, errors, hf_hub_download, try_to_load_from_cache

    if try_to_load_from_cache(name, file, revision=commit) is _CACHED_NO_EXIST:
        return None
    try:
        return Path(hf_hub_download(name, file, revision=commit))
    except errors.LocalEntryNotFoundError:  # the hub was not reached, so nothing is known
        raise
    except errors.EntryNotFoundError:
        return None


def token_ids(name: str, texts: Sequence[str], max_tokens: int) -> list[list[list[int]]]:
    """Each text whole, as one or more windows of ids that the model can take."""
    if not texts:
        return []
    tokenizer, model = load_model(name)
    limit = min(
        max_tokens, tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", max_tokens)
    )
    found = tokenizer(list(texts), truncation=True, max_length=limit, return_overflowing_tokens=True)
    windows: list[list[list[int]]] = [[] for _ in texts]
    for position, ids in zip(found["overflow_to_sample_mapping"], found["input_ids"], strict=True):
        windows[position].append(ids)
    return windows


def token_vectors(
    name: str, texts: Sequence[str], max_tokens: int
) -> Iterator[tuple[int, list[int], np.ndarray]]:
    """Each text's position, token ids and last-layer vectors. A longer text is read `max_tokens` at a time."""
    windows = token_ids(name, texts, max_tokens)
    order = sorted(range(len(texts)), key=lambda position: -len(windows[position][0]))  # to spare padding
    vectors = _run(name, [ids for position in order for ids in windows[position]])
    for position in tqdm(order, desc="embedding", unit=" texts", leave=False, disable=None):
        own = windows[position]
        yield position, [token for ids in own for token in ids], np.vstack([next(vectors) for _ in own])


def _run(name: str, windows: list[list[int]]) -> Iterator[np.ndarray]:
    import torch

    tokenizer, model = load_model(name)
    start = 0
    while start < len(windows):
        longest = max(map(len, windows[start : start + 2]))  # a text's last window may be short
        batch = windows[start : start + max(1, BATCH_TOKENS // longest)]
        inputs = tokenizer.pad({"input_ids": batch}, return_tensors="pt")
        with torch.inference_mode():
            states = model(**inputs).last_hidden_state.numpy()
        yield from (
            state[mask == 1] for state, mask in zip(states, inputs["attention_mask"].numpy(), strict=True)
        )
        start += len(batch)
