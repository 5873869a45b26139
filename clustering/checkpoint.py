"""Fetch a BERT-type sentence model and rewrite it for CTranslate2, without PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from clustering.encoder import POOLINGS, EncoderUnavailable

REQUIRED = ("config.json", "tokenizer.json", "model.safetensors")
OPTIONAL = ("modules.json", "sentence_bert_config.json", "tokenizer_config.json", "*_Pooling/config.json")
ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "camembert")
ACTIVATIONS = {
    "gelu": common_spec.Activation.GELU,
    "gelu_new": common_spec.Activation.GELUTanh,
    "relu": common_spec.Activation.RELU,
}
# In the order in which sentence-transformers joins them.
POOLING_FLAGS = {"cls_token": "cls", "max_tokens": "max", "mean_tokens": "mean"}


def convert(model: str, target: Path) -> None:
    """Create the folder `target` with the model's int8 weights, its tokenizer and its settings."""
    source = _fetch(model)
    try:
        _convert(source, target)
    except (KeyError, ValueError, TypeError, SafetensorError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise EncoderUnavailable(f"The sentence model {model} cannot be used: {cause}.") from error


def _fetch(model: str) -> Path:
    local = Path(model).expanduser()
    if local.is_dir():
        return local
    if local.is_absolute() or model.startswith("."):
        raise EncoderUnavailable(f"There is no sentence model at {model}: it is not a folder.")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, allow_patterns=[*REQUIRED, *OPTIONAL]))
    except Exception as error:  # the hub's and its HTTP client's errors share no narrower base
        raise EncoderUnavailable(
            f"The sentence model {model} could not be downloaded from Hugging Face ({type(error).__name__}). "
            "Check its name and the connection, name a local folder that holds it, or use words only."
        ) from error


def _convert(source: Path, target: Path) -> None:
    if missing := [name for name in REQUIRED if not (source / name).is_file()]:
        raise ValueError(f"it lacks {', '.join(missing)}")
    config = _read(source / "config.json")
    if config["model_type"] not in ARCHITECTURES:
        raise ValueError(f"its type is {config['model_type']}, not one of {', '.join(ARCHITECTURES)}")
    if config.get("position_embedding_type", "absolute") != "absolute" or config["hidden_act"] not in ACTIVATIONS:
        raise ValueError("its positions or its activation are not those of BERT")
    poolings = _poolings(source)
    # RoBERTa and its relatives count positions from just past the padding token.
    first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    sentence = _read(source / "sentence_bert_config.json")
    length = config["max_position_embeddings"] - first_position
    stated = sentence.get("max_seq_length") or _read(source / "tokenizer_config.json").get("model_max_length")
    length = int(min(length, stated or length))

    try:
        tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    except Exception as error:  # tokenizers raises the bare class
        raise ValueError(f"tokenizer.json is unreadable ({error})") from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(length)
    specification = _specification(config, load_file(source / "model.safetensors"), first_position)
    target.mkdir()
    specification.save(str(target))
    tokenizer.save(str(target / "tokenizer.json"), pretty=False)
    settings = {
        "poolings": poolings,
        "dimensions": config["hidden_size"] * len(poolings),
        "length": length,
        "lower_case": bool(sentence.get("do_lower_case")),
    }
    (target / "settings.json").write_text(json.dumps(settings))


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _poolings(source: Path) -> list[str]:
    """How the model turns its tokens' states into one row; a bare BERT checkpoint takes their mean."""
    poolings = ["mean"]
    for module in _read(source / "modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            config = _read(source / module["path"] / "config.json")
            flagged = [name for flag, name in POOLING_FLAGS.items() if config.get(f"pooling_mode_{flag}")]
            stated = config.get("pooling_mode", flagged)
            poolings = [stated] if isinstance(stated, str) else stated
        elif kind not in ("Transformer", "Normalize"):
            raise ValueError(f"its {kind} layer is not supported")
    if not poolings or not set(poolings) <= set(POOLINGS):
        raise ValueError(f"its pooling is not one of {', '.join(POOLINGS)}")
    return poolings


def _specification(config: dict[str, Any], stored: dict[str, np.ndarray], first_position: int) -> Any:
    weights = {
        name.removeprefix("bert.").removeprefix("roberta.").replace(".gamma", ".weight").replace(".beta", ".bias"): (
            tensor.astype(np.float32, copy=False)
        )
        for name, tensor in stored.items()
    }
    stack = transformer_spec.TransformerEncoderSpec(
        num_layers=config["num_hidden_layers"],
        num_heads=config["num_attention_heads"],
        activation=ACTIVATIONS[config["hidden_act"]],
        pre_norm=False,
        layernorm_embedding=True,
    )
    stack.scale_embeddings = False
    words, positions, segments = (
        weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
    )
    stack.embeddings[0].weight = words
    # A lone sentence is all in the first segment, so that vector is added here once rather than at every token.
    stack.position_encodings.encodings = positions[first_position:] + segments[0]

    norms = [(stack.layernorm_embedding, "embeddings")]
    for depth, layer in enumerate(stack.layer):
        prefix = f"encoder.layer.{depth}."
        attention, feed_forward = layer.self_attention, layer.ffn
        norms += [(attention.layer_norm, f"{prefix}attention.output"), (feed_forward.layer_norm, f"{prefix}output")]
        for dense, parts in (
            (attention.linear[0], ["attention.self.query", "attention.self.key", "attention.self.value"]),
            (attention.linear[1], ["attention.output.dense"]),
            (feed_forward.linear_0, ["intermediate.dense"]),
            (feed_forward.linear_1, ["output.dense"]),
        ):
            for field in ("weight", "bias"):
                setattr(dense, field, np.concatenate([weights[f"{prefix}{part}.{field}"] for part in parts]))
    for norm, owner in norms:
        norm.gamma, norm.beta = (weights[f"{owner}.LayerNorm.{field}"] for field in ("weight", "bias"))

    specification = transformer_spec.TransformerEncoderModelSpec(stack)
    # The encoder is fed token numbers, so the vocabulary only has to be of the right size.
    specification.register_vocabulary(["<unk>", *map(str, range(1, len(words)))])
    specification.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    specification.validate()
    specification.optimize(quantization="int8")
    return specification
