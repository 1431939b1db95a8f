"""Converts SmolLM2 from Hugging Face to an 8-bit GGUF file: to_gguf.py REPO OUT.

Its makers publish no GGUF of this size, and llama.cpp's own converter needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

Q8 = gguf.GGMLQuantizationType.Q8_0


def read_tensors(path):
    """Yields a safetensors file's bfloat16 tensors as float32, which numpy can hold."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}, not BF16")
        first, last = entry["data_offsets"]
        halves = np.frombuffer(data[start + first : start + last], dtype="<u2")
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleave(weights, heads):
    """Hugging Face rotates the two halves of a head; llama.cpp rotates neighbouring pairs."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)


def add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


def add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in read_tensors(folder / "model.safetensors"):
        if name.endswith("q_proj.weight"):
            weights = interleave(weights, config["num_attention_heads"])
        if name.endswith("k_proj.weight"):
            weights = interleave(weights, config["num_key_value_heads"])
        name = names.get_name(name, try_suffixes=(".weight",))
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, Q8), raw_dtype=Q8)


def main(repo, out):
    for file in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        folder = Path(hf_hub_download(repo, file)).parent
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    writer = gguf.GGUFWriter(out, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
