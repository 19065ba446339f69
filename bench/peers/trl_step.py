"""TRL's side of `step/trl`. It prints a line whenever it is ready for a step, and takes one for each line that it reads."""

import json
import os
import random
import sys
import tempfile

# TRL prints its logs, and standard output is for our lines alone.
ours, sys.stdout = sys.stdout, sys.stderr
os.environ["TRL_EXPERIMENTAL_SILENCE"] = "1"

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, TrainerCallback
from trl import GRPOConfig, GRPOTrainer

job = json.loads(sys.argv[1])
EPISODES = job["tasks"] * job["rollouts"]
VOCABULARY = AutoConfig.from_pretrained(job["model"]).vocab_size
# Episodes in a forward pass. Neither one nor four is faster on a CPU.
MICRO_BATCH = min(2, EPISODES)


def random_tokens(count: int, seed: str | None = None) -> list[int]:
    """Above the control tokens."""
    return random.Random(seed).choices(range(100, VOCABULARY), k=count)


def roll_out(prompts: list[str], trainer: GRPOTrainer) -> dict[str, object]:
    """As TRL's own tool loop does it: one call of its generation a turn, on all the tokens so far.

    Its generation keeps a finished row in the batch until the longest ends, so cutting rows afterwards costs the same.
    """
    opening = [random_tokens(job["promptTokens"], prompt) for prompt in prompts]
    rest: list[list[int]] = [[] for _ in prompts]
    masks: list[list[int]] = [[] for _ in prompts]
    for turn, lengths in enumerate(job["turnTokens"]):
        trainer.generation_config.update(min_new_tokens=max(lengths), max_new_tokens=max(lengths))
        for tokens, mask in zip(rest, masks):
            reply = random_tokens(job["toolTokens"] if turn else 0)
            tokens += reply
            mask += [0] * len(reply)
        written, *_ = trainer._generate_single_turn([a + b for a, b in zip(opening, rest)], None, {}, 1)
        for tokens, mask, new, length in zip(rest, masks, written, lengths, strict=True):
            assert len(new) == max(lengths)
            tokens += new[:length]
            mask += [1] * length
    assert len(prompts) == EPISODES
    return {"prompt_ids": opening, "completion_ids": rest, "logprobs": None, "env_mask": masks}


def every_other(completions: list[str], **_: object) -> list[float]:
    return [float(i % 2) for i in range(len(completions))]


class OnRequest(TrainerCallback):
    def on_step_begin(self, *_: object, **__: object) -> None:
        print("ready", file=ours, flush=True)
        if not sys.stdin.readline():
            sys.exit()


def main() -> None:
    torch.set_num_threads(job["threads"])
    bf16 = job["bf16"]
    with tempfile.TemporaryDirectory() as folder:
        settings = GRPOConfig(
            output_dir=folder,
            use_cpu=True,
            bf16=bf16,
            max_steps=1000,
            learning_rate=1e-8,
            num_generations=job["rollouts"],
            per_device_train_batch_size=MICRO_BATCH,
            gradient_accumulation_steps=EPISODES // MICRO_BATCH,
            max_completion_length=max(map(max, job["turnTokens"])),
            # No reference model, no second forward pass for old log-probabilities, and none to save memory.
            beta=0.0,
            num_iterations=1,
            gradient_checkpointing=False,
            logging_strategy="no",
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        GRPOTrainer(
            model=AutoModelForCausalLM.from_pretrained(job["model"], dtype=torch.bfloat16 if bf16 else torch.float32),
            processing_class=AutoTokenizer.from_pretrained(job["model"]),
            peft_config=LoraConfig(r=job["rank"], lora_alpha=2 * job["rank"], target_modules="all-linear"),
            args=settings,
            train_dataset=Dataset.from_dict({"prompt": [f"task {i}" for i in range(job["tasks"])]}),
            rollout_func=roll_out,
            reward_funcs=every_other,
            callbacks=[OnRequest()],
        ).train()


if __name__ == "__main__":
    main()
