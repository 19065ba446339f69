"""What transformers and PEFT make of our files. Arguments come as JSON on standard input."""

import json
import os
import sys
import warnings

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer

torch.set_grad_enabled(False)
# PEFT only warns of keys that it cannot place, and then runs the bare base.
warnings.filterwarnings("error", message=".*missing adapter keys.*")


def load(folder: str) -> torch.nn.Module:
    return AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval()


def scores(model: torch.nn.Module, tokens: list[int]) -> list[float]:
    """Each next token's log-probability, then each entropy. Both depend on every logit of their row."""
    ids = torch.tensor([tokens])
    logprobs = model(ids).logits[0, :-1].double().log_softmax(-1)
    return logprobs.gather(1, ids[0, 1:, None])[:, 0].tolist() + (-logprobs.exp() * logprobs).sum(-1).tolist()


def render(folder: str, chats: list[dict]) -> list[list[int]]:
    tokenizer = AutoTokenizer.from_pretrained(folder)
    return [
        tokenizer.apply_chat_template(chat["messages"], tools=chat["tools"], add_generation_prompt=True, return_dict=False)
        for chat in chats
    ]


def render_all(cases: list[dict]) -> list[list[list[int]]]:
    return [render(**case) for case in cases]


def exchange(home: str, tokens: list[int], chats: list[dict]) -> dict:
    """Reads `peft`, `merged` and `base` in `home`, and writes an adapter of PEFT's own to `foreign`."""
    os.chdir(home)
    base = load("base")
    result = {"base": scores(base, tokens), "rendered": render("merged", chats)}
    adapted = PeftModel.from_pretrained(base, "peft")
    result["peft"] = scores(adapted, tokens)
    merged = load("merged")
    result["merged"] = scores(merged, tokens)
    ids = torch.tensor([tokens])
    result["logitGap"] = (merged(ids).logits - adapted(ids).logits).abs().max().item()
    prompt = torch.tensor([result["rendered"][-1]])
    turn = merged.generate(prompt, attention_mask=torch.ones_like(prompt), max_new_tokens=16)[0, prompt.shape[1] :]
    result["answer"] = AutoTokenizer.from_pretrained("merged").decode(turn, skip_special_tokens=True)

    torch.manual_seed(0)
    # A model has either down_proj or, if it is a Granite 4, input_linear.
    modules = ["q_proj", "v_proj", "down_proj", "input_linear"]
    config = LoraConfig(r=3, lora_alpha=2, use_rslora=True, target_modules=modules, task_type="CAUSAL_LM")
    foreign = get_peft_model(adapted.unload(), config).eval()
    for name, weight in foreign.named_parameters():
        if "lora_B" in name:
            weight.normal_(std=0.05)
    foreign.save_pretrained("foreign", save_embedding_layers=False)
    result["foreign"] = scores(foreign, tokens)
    return result


print(json.dumps({"exchange": exchange, "render_all": render_all}[sys.argv[1]](**json.load(sys.stdin))))
