"""Makes test/fixtures/models, hub and bundled.json with transformers and PEFT.

    pip install -r test/oracle/requirements.txt
    python test/oracle/make_model_fixtures.py [llama] [qwen2] [qwen3] [granite3] [granite4] [smollm2] [granite] [bundled]

Each tiny model is saved, then loaded again in f32, so the expected values belong to the files as stored.

expected.json holds sequences with `targets` (the indices of the scored tokens), a coefficient for each target, and
each target's log-probability and entropy without and with the adapter. With S = sum of coefficient * log-probability
over all sequences, expected.safetensors holds:

    adapter/<name>       the LoRA weights
    adapter_grad/<name>  the gradient of S for them
    full_grad/<name>     the gradient of S for each weight of the model without the adapter
"""

import argparse
import hashlib
import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import save_file
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    GraniteConfig,
    GraniteMoeHybridConfig,
    LlamaConfig,
    PreTrainedConfig,
    Qwen2Config,
    Qwen3Config,
)

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
COMMON = {"num_hidden_layers": 2, "max_position_embeddings": 2048, "bos_token_id": 1, "eos_token_id": 2}

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMOLLM2_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
CHAT = [
    {"role": "system", "content": "Answer in one short sentence."},
    {"role": "user", "content": "Why does bread dough rise in a warm kitchen?"},
    {"role": "assistant", "content": "Yeast feeds on sugar and gives off gas, which the dough traps."},
    {"role": "user", "content": "And at 4 °C?"},
    {"role": "assistant", "content": "It still rises, but it needs the whole night."},
]

GRANITE = "ibm-granite/granite-4.0-350m"
GRANITE_REVISION = "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2"
TOOL = {
    "name": "sql",
    "description": "Runs a query.",
    "parameters": {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
}
CALL = {"name": "sql", "arguments": {"query": "SELECT price FROM bread WHERE name = 'rye'"}}
QUESTION, REPLY, ANSWER = "What does rye cost? The table is bread(name, price).", "price\n4.25", "It costs 4.25 €."


@dataclass
class TinyModel:
    config: PreTrainedConfig
    dtype: torch.dtype
    rank: int
    alpha: int
    seed: int
    # Published models spell their config as transformers 4 did.
    older_spelling: bool = False
    max_shard_size: str = "1GB"


@dataclass
class Sequence:
    tokens: list[int]
    targets: list[int]
    coefficients: list[float]


TINY_MODELS = {
    "llama": TinyModel(
        LlamaConfig(
            **COMMON,
            vocab_size=320,
            hidden_size=32,
            intermediate_size=56,
            num_attention_heads=4,
            num_key_value_heads=2,
            rms_norm_eps=1e-5,
            tie_word_embeddings=True,
            # The wavelengths are 6, 30, 140 and 664, and the bands meet at 16 and 64: kept, blended and slowed.
            rope_parameters={
                "rope_type": "llama3",
                "rope_theta": 500.0,
                "factor": 32.0,
                "low_freq_factor": 1.0,
                "high_freq_factor": 4.0,
                "original_max_position_embeddings": 64,
            },
        ),
        dtype=torch.bfloat16,
        rank=4,
        alpha=8,
        seed=1,
        older_spelling=True,
    ),
    "qwen2": TinyModel(
        Qwen2Config(
            **COMMON,
            vocab_size=328,
            hidden_size=16,
            # With rank 16, this is the shape that stock tfjs multiplies wrongly on WebGPU.
            intermediate_size=2048,
            num_attention_heads=2,
            num_key_value_heads=1,
            rms_norm_eps=1e-6,
            tie_word_embeddings=False,
            rope_parameters={"rope_type": "default", "rope_theta": 1000.0},
        ),
        dtype=torch.float16,
        rank=16,
        alpha=8,
        seed=2,
        older_spelling=True,
        max_shard_size="150KB",
    ),
    "qwen3": TinyModel(
        Qwen3Config(
            **COMMON,
            vocab_size=331,
            hidden_size=24,
            intermediate_size=40,
            num_attention_heads=6,
            num_key_value_heads=2,
            head_dim=16,
            rms_norm_eps=1e-6,
            tie_word_embeddings=True,
            rope_parameters={"rope_type": "default", "rope_theta": 1000000.0},
        ),
        dtype=torch.float32,
        rank=3,
        alpha=5,
        seed=3,
    ),
    # In both Granites, epsilon is large enough to show if it is not scaled with the residual stream.
    "granite3": TinyModel(
        GraniteConfig(
            **COMMON,
            vocab_size=323,
            hidden_size=32,
            intermediate_size=48,
            num_attention_heads=4,
            num_key_value_heads=2,
            rms_norm_eps=1e-2,
            tie_word_embeddings=False,
            rope_parameters={"rope_type": "default", "rope_theta": 5000.0},
            embedding_multiplier=3.0,
            residual_multiplier=0.6,
            attention_multiplier=0.5,
            logits_scaling=1.5,
        ),
        dtype=torch.float32,
        rank=2,
        alpha=6,
        seed=4,
    ),
    "granite4": TinyModel(
        GraniteMoeHybridConfig(
            **COMMON,
            vocab_size=336,
            hidden_size=32,
            # This is the width of the experts, of which there are none.
            intermediate_size=24,
            shared_intermediate_size=56,
            num_local_experts=0,
            num_experts_per_tok=0,
            layer_types=["full_attention"] * 2,
            mamba_n_heads=4,
            position_embedding_type="rope",
            num_attention_heads=2,
            num_key_value_heads=1,
            rms_norm_eps=1e-2,
            tie_word_embeddings=True,
            rope_parameters={"rope_type": "default", "rope_theta": 10000000.0},
            embedding_multiplier=2.5,
            residual_multiplier=0.7,
            attention_multiplier=0.15,
            logits_scaling=4.0,
        ),
        dtype=torch.bfloat16,
        rank=4,
        alpha=16,
        seed=5,
        older_spelling=True,
    ),
}


def randomize(model: torch.nn.Module) -> None:
    """The stock initialisation is so small that attention is uniform, which would hide most mistakes."""
    for name, weight in model.named_parameters():
        if "norm" in name:
            torch.nn.init.normal_(weight, mean=1.0, std=0.2)
        elif name.endswith(".bias"):
            torch.nn.init.normal_(weight, std=0.5)
        else:
            sharp = any(part in name for part in ("q_proj", "k_proj", "embed_tokens", "lm_head"))
            torch.nn.init.normal_(weight, std=(1.5 if sharp else 1.0) / weight.shape[1] ** 0.5)


def respell_config(path: Path) -> None:
    config = json.loads(path.read_text())
    rope = config.pop("rope_parameters")
    config["rope_theta"] = rope.pop("rope_theta")
    config["rope_scaling"] = None if rope["rope_type"] == "default" else rope
    config["torch_dtype"] = config.pop("dtype")
    layer_types = config.pop("layer_types", None)
    if config["model_type"] == "granitemoehybrid":
        config["layer_types"] = [kind.removeprefix("full_") for kind in layer_types]
    path.write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")


def make_sequences(vocabulary: int, seed: int) -> list[Sequence]:
    """Three episodes of one prompt, which form a tree, and one of another."""
    rng = random.Random(seed)

    def draw(count: int) -> list[int]:
        return [rng.randrange(vocabulary) for _ in range(count)]

    def branch(tokens: list[int], at: int, length: int) -> list[int]:
        return [*tokens[:at], (tokens[at] + 1) % vocabulary, *draw(length - at - 1)]

    def scored(tokens: list[int], *turns: tuple[int, int]) -> Sequence:
        targets = [index for start, end in turns for index in range(start, end)]
        # Eighths are exact in any float format.
        return Sequence(tokens, targets, [rng.choice((-1, 1)) * rng.randint(1, 12) / 8 for _ in targets])

    trunk = draw(70)
    return [
        scored(trunk, (14, 21), (30, 38), (61, 70)),
        # Parts from the trunk at a target, so one row of logits scores two different tokens.
        scored(branch(trunk, 17, 45), (14, 23), (39, 45)),
        # Unrelated, with the first and the last token of the vocabulary as targets.
        scored([(trunk[0] + 1) % vocabulary, 0, *draw(30), vocabulary - 1], (1, 4), (12, 13), (26, 33)),
        # Shares two whole turns with the trunk, and parts from it within a reply.
        scored(branch(trunk, 43, 58), (14, 21), (30, 38), (52, 58)),
    ]


def load_in_f32(source: Path | str, **options: Any) -> torch.nn.Module:
    return AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32, attn_implementation="eager", **options)


def score(model: torch.nn.Module, tokens: list[int], targets: list[int]) -> tuple[torch.Tensor, torch.Tensor]:
    """The log-probability of each target, and the entropy of the distribution that it was drawn from."""
    ids, at = torch.tensor(tokens), torch.tensor(targets)
    distributions = model(input_ids=ids[None], use_cache=False).logits[0, at - 1].log_softmax(-1)
    logprobs = distributions.gather(1, ids[at, None])[:, 0]
    return logprobs, -(distributions.exp() * distributions).sum(-1)


def score_and_differentiate(model: torch.nn.Module, sequences: list[Sequence]) -> list[dict[str, list[float]]]:
    """Runs each sequence alone, and leaves the summed gradient on the model."""
    scores = []
    for sequence in sequences:
        logprobs, entropies = score(model, sequence.tokens, sequence.targets)
        (logprobs * torch.tensor(sequence.coefficients)).sum().backward()
        scores.append({"logprobs": rounded(logprobs), "entropies": rounded(entropies)})
    return scores


def add_adapter(model: torch.nn.Module, rank: int, alpha: int) -> torch.nn.Module:
    adapted = get_peft_model(model, LoraConfig(r=rank, lora_alpha=alpha, target_modules="all-linear"))
    for name, weight in adapted.named_parameters():
        # The adapter changes each layer's output by about a third.
        if "lora_A" in name:
            torch.nn.init.normal_(weight, std=1 / weight.shape[1] ** 0.5)
        elif "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.3 * rank**0.5 / alpha)
    return adapted


def make_tiny_model(name: str) -> None:
    tiny, folder = TINY_MODELS[name], FIXTURES / "models" / name
    torch.manual_seed(tiny.seed)
    model = AutoModelForCausalLM.from_config(tiny.config)
    randomize(model)
    model.to(tiny.dtype).save_pretrained(folder, max_shard_size=tiny.max_shard_size)
    if tiny.older_spelling:
        respell_config(folder / "config.json")

    sequences = make_sequences(tiny.config.vocab_size, tiny.seed)
    base = load_in_f32(folder)
    base_scores = score_and_differentiate(base, sequences)
    tensors = {f"full_grad/{key}": weight.grad for key, weight in base.named_parameters()}

    adapted = add_adapter(load_in_f32(folder), tiny.rank, tiny.alpha)
    adapted_scores = score_and_differentiate(adapted, sequences)
    for key, weight in adapted.named_parameters():
        if weight.requires_grad:
            saved_key = key.removeprefix("base_model.model.").replace(".default", "")
            tensors[f"adapter/{saved_key}"] = weight.detach()
            tensors[f"adapter_grad/{saved_key}"] = weight.grad

    save_file(tensors, folder / "expected.safetensors")
    rows = [
        {**vars(sequence), "base": before, "adapted": after}
        for sequence, before, after in zip(sequences, base_scores, adapted_scores, strict=True)
    ]
    write_json(folder / "expected.json", {"lora": {"rank": tiny.rank, "alpha": tiny.alpha}, "sequences": rows})


def make_smollm2() -> None:
    tokenizer = AutoTokenizer.from_pretrained(SMOLLM2, revision=SMOLLM2_REVISION)
    tokens = tokenizer.apply_chat_template(CHAT, return_dict=True)["input_ids"]
    with torch.no_grad():
        logprobs, _ = score(load_in_f32(SMOLLM2, revision=SMOLLM2_REVISION), tokens, list(range(1, len(tokens))))
    fixture = {"model": SMOLLM2, "revision": SMOLLM2_REVISION, "messages": CHAT}
    write_json(FIXTURES / "hub" / "smollm2.json", {**fixture, "tokens": tokens, "logprobs": rounded(logprobs)})


def make_granite() -> None:
    """A question, a call, the tool's reply and an answer."""
    tokenizer = AutoTokenizer.from_pretrained(GRANITE, revision=GRANITE_REVISION)
    messages = [
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "content": "", "tool_calls": [{"type": "function", "function": CALL}]},
        {"role": "tool", "content": REPLY},
        {"role": "assistant", "content": ANSWER},
    ]
    tokens = tokenizer.apply_chat_template(messages, tools=[{"type": "function", "function": TOOL}], return_dict=False)
    # An episode ends on the model's stop token, before the template's newline.
    tokens = tokens[:-1]
    with torch.no_grad():
        logprobs, _ = score(load_in_f32(GRANITE, revision=GRANITE_REVISION), tokens, list(range(1, len(tokens))))
    episode = {"tool": TOOL, "question": QUESTION, "call": CALL, "reply": REPLY, "answer": ANSWER}
    fixture = {"model": GRANITE, "revision": GRANITE_REVISION, **episode}
    write_json(FIXTURES / "hub" / "granite.json", {**fixture, "tokens": tokens, "logprobs": rounded(logprobs)})


def make_bundled() -> None:
    """Each model under public/models as transformers reads it, on the first screen's episode and on foreign text."""
    checkout = FIXTURES.parent.parent
    episode = json.loads((checkout / "src/ui/start/recorded.json").read_text())["assistant"]["messages"][:4]
    fixture = {}
    for folder in sorted((checkout / "public/models").iterdir()):
        tokenizer, model = AutoTokenizer.from_pretrained(folder), load_in_f32(folder)
        chats = []
        for messages in (episode, CHAT):
            tokens = tokenizer.apply_chat_template(messages, return_dict=True)["input_ids"]
            with torch.no_grad():
                logprobs, _ = score(model, tokens, list(range(1, len(tokens))))
            chats.append({"messages": messages, "tokens": tokens, "logprobs": rounded(logprobs)})
        files = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in sorted(folder.iterdir())}
        fixture[folder.name] = {"files": files, "parameters": model.num_parameters(), "chats": chats}
    write_json(FIXTURES / "bundled.json", fixture)


def rounded(values: torch.Tensor) -> list[float]:
    return [round(value, 7) for value in values.tolist()]


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n", encoding="utf-8")


def main() -> None:
    everything = [*TINY_MODELS, "smollm2", "granite", "bundled"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="the fixtures to make; all of them if none is named")
    names = parser.parse_args().names or everything
    if unknown := set(names) - set(everything):
        parser.error(f"no fixture is named {', '.join(sorted(unknown))}; choose from {', '.join(everything)}")
    # One thread keeps the order of sums, and so the files, the same from run to run.
    torch.set_num_threads(1)
    for name in names:
        if name == "smollm2":
            make_smollm2()
        elif name == "granite":
            make_granite()
        elif name == "bundled":
            make_bundled()
        else:
            make_tiny_model(name)


if __name__ == "__main__":
    main()
