"""On a tiny encoder with random weights, which needs no download."""

import json

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import constants

from klearn_utils import KLearnError
from klearn_utils._support.errors import UnavailableError
from klearn_utils.toolkit.encoders.embeddings import embed
from klearn_utils.toolkit.encoders.pretrained import Card, load_model, read_card, revision
from klearn_utils.toolkit.evaluation.extract_metrics import mover_score

pytestmark = pytest.mark.usefixtures("offline")

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "query", ":", "rain", "fell", "snow", "ferry"]


def save_model(folder, seed=0, dtype=torch.float32, **card):
    torch.manual_seed(seed)
    sizes = {"hidden_size": 8, "num_attention_heads": 1, "intermediate_size": 8, "num_hidden_layers": 1}
    config = transformers.BertConfig(vocab_size=len(WORDS), max_position_embeddings=16, **sizes)
    transformers.BertModel(config).to(dtype).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    (folder / "1_Pooling").mkdir(exist_ok=True)
    for name, settings in card.items():
        (folder / f"{name.replace('pooling', '1_Pooling/config')}.json").write_text(json.dumps(settings))
    return str(folder)


def states(model, text):
    tokenizer, network = load_model(model)
    return network(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].detach().numpy()


def direction(vector):
    return pytest.approx(vector / np.linalg.norm(vector), abs=1e-5)


def test_a_text_longer_than_the_model_takes_is_used_whole(tmp_path):
    model, start = save_model(tmp_path / "m"), "rain " * 14
    snow, short, ferry = embed([start + "snow", "fell", start + "ferry"], model)
    assert snow == direction(np.vstack([states(model, start), states(model, "snow")]).mean(axis=0))
    assert short == direction(states(model, "fell").mean(axis=0))
    assert ferry != direction(snow)


def test_the_cache_follows_the_weights(tmp_path):
    model = save_model(tmp_path / "m")
    before, first = revision(model), embed(["rain"], model)[0]
    save_model(tmp_path / "m", seed=1)
    assert revision(model) != before and embed(["rain"], model)[0] != direction(first)
    assert revision("nobody/nothing") is None


def test_a_model_stored_in_bfloat16(tmp_path):
    half, full = save_model(tmp_path / "half", dtype=torch.bfloat16), save_model(tmp_path / "full")
    assert embed(["rain"], half) == pytest.approx(embed(["rain"], full), abs=0.02)


@pytest.mark.parametrize(
    ("name", "card", "expected"),
    [
        ("m", {"pooling": {"pooling_mode_cls_token": True}}, lambda read: read("rain fell")[0]),
        ("m", {"pooling": {"pooling_mode": "max"}}, lambda read: read("rain fell").max(axis=0)),
        ("e5-small", {}, lambda read: read("query: rain fell").mean(axis=0)),
        (
            "m",
            {"config_sentence_transformers": {"prompts": {"q": "snow "}, "default_prompt_name": "q"}},
            lambda read: read("snow rain fell").mean(axis=0),
        ),
        (
            "m",
            {"sentence_bert_config": {"max_seq_length": 3}},
            lambda read: (read("rain") + read("fell")).sum(axis=0),
        ),
    ],
)
def test_the_cards_pooling_prefix_and_length_are_followed(tmp_path, name, card, expected):
    model = save_model(tmp_path / name, **card)
    assert embed(["rain fell"], model)[0] == direction(expected(lambda text: states(model, text)))


@pytest.mark.parametrize(
    ("card", "message"),
    [
        ({"modules": [{"type": "models.Dense", "path": "2_Dense"}]}, "e5 needs Dense"),
        ({"modules": [{"type": "models.Pooling", "path": "1_Pooling"}]}, "e5 lacks 1_Pooling"),
        ({"pooling": {"pooling_mode": "mean", "include_prompt": False}}, "e5 pools without its prompt"),
    ],
)
def test_a_card_that_cannot_be_followed_is_refused_by_name(tmp_path, card, message):
    with pytest.raises(KLearnError, match=message):
        embed(["rain"], save_model(tmp_path / "e5", **card))


@pytest.mark.parametrize("kept", [0, 50, 5000, -4096, -20])
def test_a_cut_off_store_is_computed_again(tmp_path, kept):
    model, texts = save_model(tmp_path / "m"), ["rain " * n for n in range(90)]
    whole, store = embed(texts, model), tmp_path / "KLEARN_CACHE" / "embeddings.sqlite"
    store.write_bytes(store.read_bytes()[:kept])
    assert embed(texts, model) == pytest.approx(whole, abs=1e-5)


def test_moverscore_of_one_text_against_itself_is_its_maximum(tmp_path):
    [[same]] = mover_score([["rain fell"]], [["rain fell"]], save_model(tmp_path / "m"))
    [[other]] = mover_score([["snow ferry"]], [["rain fell"]], str(tmp_path / "m"))
    assert same == pytest.approx(1) and -1 < other < 0.9


def test_a_vector_with_one_changed_bit_is_computed_again(tmp_path):
    model, store = save_model(tmp_path / "m"), tmp_path / "KLEARN_CACHE" / "embeddings.sqlite"
    [vector] = embed(["rain"], model)
    assert vector.tobytes() in store.read_bytes()
    store.write_bytes(store.read_bytes().replace(vector[:1].tobytes(), (-vector[:1]).tobytes()))
    assert embed(["rain"], model)[0] == direction(vector)


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    model = save_model(tmp_path / "m")
    monkeypatch.setenv("KLEARN_CACHE", str(tmp_path / "m" / "vocab.txt" / "cache"))
    assert embed(["rain"], model)[0] == direction(states(model, "rain").mean(axis=0))


def test_only_a_file_known_not_to_exist_means_the_default(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    repository, commit = tmp_path / "models--some--encoder", "a" * 40
    (repository / "snapshots" / commit).mkdir(parents=True)
    with pytest.raises(UnavailableError, match=r"modules\.json.*cannot be read"):
        read_card("some/encoder", commit)
    (absent := repository / ".no_exist" / commit / "1_Pooling").mkdir(parents=True)
    (absent / "config.json").touch()
    for name in (
        "modules.json",
        "config_sentence_transformers.json",
        "sentence_bert_config.json",
        "README.md",
    ):
        (absent.parent / name).touch()
    assert read_card("some/encoder", commit) == Card("mean")


def test_a_model_that_writes_text_is_refused_though_it_can_pad(tmp_path):
    config = transformers.GPT2Config(vocab_size=len(WORDS), n_embd=8, n_head=1, n_layer=1, n_positions=16)
    folder = save_model(tmp_path / "m")
    load_model(folder)[0].save_pretrained(folder)
    transformers.GPT2Model(config).save_pretrained(folder)
    with pytest.raises(KLearnError, match="writes text"):
        embed(["rain"], folder)
