import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from clustering.encoder import Encoder, EncoderUnavailable, default_model

WORDS = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "lost", "my", "card", "where", "is", "parcel"]
WIDTH, POSITIONS = 32, 16


def write_model(folder, *, kind="bert", pooling="mean_tokens", length=12, seed=0):
    """A one-layer model with random weights, laid out as sentence-transformers saves it."""
    rng = np.random.default_rng(seed)
    shapes = {
        "embeddings.word_embeddings": (len(WORDS), WIDTH),
        "embeddings.position_embeddings": (POSITIONS, WIDTH),
        "embeddings.token_type_embeddings": (2, WIDTH),
        "embeddings.LayerNorm": (WIDTH,),
    }
    for name in ("self.query", "self.key", "self.value", "output.dense"):
        shapes[f"encoder.layer.0.attention.{name}"] = (WIDTH, WIDTH)
    shapes["encoder.layer.0.intermediate.dense"] = (2 * WIDTH, WIDTH)
    shapes["encoder.layer.0.output.dense"] = (WIDTH, 2 * WIDTH)
    shapes["encoder.layer.0.attention.output.LayerNorm"] = shapes["encoder.layer.0.output.LayerNorm"] = (WIDTH,)
    weights = {}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = rng.normal(len(shape) == 1, 0.2, shape).astype("f4")
        if len(shape) == 2 and name.startswith("encoder"):
            # AVX2 sums 8-bit products in pairs, which overflow if both are large.
            weights[f"{name}.weight"][:, ::2] = 0
        weights[f"{name}.bias"] = rng.normal(0, 0.1, shape[0]).astype("f4")
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(WORDS)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    tokenizer.save(str(folder / "tokenizer.json"))
    for name, content in {
        "config.json": {
            "model_type": kind,
            "hidden_act": "gelu",
            "hidden_size": WIDTH,
            "num_hidden_layers": 1,
            "num_attention_heads": 1,
            "max_position_embeddings": POSITIONS,
            "pad_token_id": 1,
        },
        "modules.json": [{"type": "models.Transformer", "path": ""}, {"type": "models.Pooling", "path": "1_Pooling"}],
        "1_Pooling/config.json": {f"pooling_mode_{pooling}": True},
        "sentence_bert_config.json": {"max_seq_length": length},
    }.items():
        (folder / name).write_text(json.dumps(content))
    return weights


def states_by_hand(weights, text, first_position):
    def dense(x, name):
        return x @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    ids = [0, *map(WORDS.index, text.split()), 2]
    word, position, segment = (weights[f"embeddings.{k}_embeddings.weight"] for k in ("word", "position", "token_type"))
    x = norm(word[ids] + position[first_position:][: len(ids)] + segment[0], "embeddings")
    query, key, value = (dense(x, f"attention.self.{name}") for name in ("query", "key", "value"))
    attended = softmax(query @ key.T / WIDTH**0.5, axis=1) @ value
    x = norm(x + dense(attended, "attention.output.dense"), "encoder.layer.0.attention.output")
    inner = dense(x, "intermediate.dense")
    return norm(x + dense(inner * (1 + erf(inner / 2**0.5)) / 2, "output.dense"), "encoder.layer.0.output")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("INTENTLOOM_MODEL_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path, cache):
    write_model(tmp_path / "model")
    return tmp_path / "model"


def hub_is_down(*args, **kwargs):
    raise ConnectionError


@pytest.mark.parametrize(("kind", "first_position"), [("bert", 0), ("xlm-roberta", 2)])
@pytest.mark.parametrize(
    ("pooling", "pool"),
    [("mean_tokens", lambda s: s.mean(0)), ("cls_token", lambda s: s[0]), ("max_tokens", lambda s: s.max(0))],
)
def test_embeddings_match_the_model_worked_out_by_hand(folder, kind, first_position, pooling, pool):
    weights, texts = write_model(folder, kind=kind, pooling=pooling), ["where is my parcel", "lost", "my card"]
    expected = np.array([pool(states_by_hand(weights, text, first_position)) for text in texts])
    found = Encoder(str(folder)).encode(texts)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=0.01)


def test_a_long_text_is_cut_at_the_models_length(folder):
    whole, cut, shorter = Encoder(str(folder)).encode(["my card " * 100_000, "my card " * 5, "my card " * 4])
    np.testing.assert_allclose(whole, cut, atol=1e-6)
    assert not np.allclose(whole, shorter, atol=1e-3)


def test_repeats_are_encoded_once_and_progress_ends_at_the_total(folder):
    reports = []
    rows = Encoder(str(folder)).encode(["lost", "my card", "lost"] * 50, lambda *report: reports.append(report))
    assert reports[-1] == (2, 2)
    assert rows.shape == (150, WIDTH) and (rows[0] == rows[2]).all()


def test_odd_texts_get_unit_rows(folder):
    encoder = Encoder(str(folder))
    assert encoder.encode([]).shape == (0, WIDTH)
    np.testing.assert_allclose(np.linalg.norm(encoder.encode(["", "😀", "\ud83d", "\0"]), axis=1), 1, atol=1e-5)


def test_a_converted_model_needs_no_network(folder, monkeypatch):
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *args, **kwargs: folder)
    first = Encoder("team/model").encode(["lost"])
    monkeypatch.setattr("huggingface_hub.snapshot_download", hub_is_down)
    assert (Encoder("team/model").encode(["lost"]) == first).all()
    with pytest.raises(EncoderUnavailable, match="team/other could not be downloaded"):
        Encoder("team/other")


def test_a_model_trained_again_in_its_folder_is_converted_again(folder):
    before = Encoder(str(folder)).encode(["lost"])
    write_model(folder, seed=1)
    assert not np.allclose(Encoder(str(folder)).encode(["lost"]), before, atol=0.01)


def test_racing_first_uses_leave_one_converted_model(folder, cache):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(Encoder, [str(folder)] * 3))
    assert len([path for path in cache.iterdir() if path.is_dir()]) == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("config.json", '{"model_type": "mpnet"}', "its type is mpnet"),
        ("modules.json", '[{"type": "models.Dense"}]', "Dense layer"),
        ("1_Pooling/config.json", '{"pooling_mode_lasttoken": true}', "pooling"),
        ("model.safetensors", "half a download", "cannot be used"),
        ("tokenizer.json", "{", "tokenizer.json"),
    ],
)
def test_an_unusable_model_is_explained_and_leaves_nothing(folder, cache, name, content, message):
    (folder / name).write_text(content)
    with pytest.raises(EncoderUnavailable, match=message):
        Encoder(str(folder))
    assert not [path for path in cache.iterdir() if path.is_dir()]


def test_a_missing_folder_is_not_looked_for_on_the_hub(tmp_path, cache):
    with pytest.raises(EncoderUnavailable, match="not a folder"):
        Encoder(str(tmp_path / "absent"))


def test_the_default_model_knows_a_paraphrase():
    assert default_model("fr") == default_model("ja") != default_model("en")
    asked, paraphrase, other = Encoder().encode(["I lost my card", "My Visa has gone missing", "I love my cat"])
    assert asked @ paraphrase > asked @ other + 0.1
