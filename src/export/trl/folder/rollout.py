"""What `GRPOTrainer` calls: a `rollout_func` that plays whole episodes, and the reward function that goes with it."""

import json
import sys
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object
from transformers import GenerationConfig, PreTrainedModel
from trl import GRPOTrainer
from trl.models import unwrap_model_for_generation

from episodes import Episode, play


@torch.no_grad()
def sample_batch(
    model: PreTrainedModel, temperature: float, contexts: list[list[int]], limits: list[int], stop_tokens: list[int]
) -> list[list[int]]:
    width, pad = max(map(len, contexts)), stop_tokens[0]
    ids = [[pad] * (width - len(context)) + context for context in contexts]
    mask = [[0] * (width - len(context)) + [1] * len(context) for context in contexts]
    rows = model.generate(
        input_ids=torch.tensor(ids, device=model.device),
        attention_mask=torch.tensor(mask, device=model.device),
        generation_config=GenerationConfig(
            do_sample=True,
            temperature=temperature,
            top_k=0,
            max_new_tokens=max(limits),
            eos_token_id=stop_tokens,
            pad_token_id=pad,
            use_cache=True,
        ),
    )[:, width:].tolist()
    ends = [next((i + 1 for i, token in enumerate(row) if token in stop_tokens), len(row)) for row in rows]
    return [row[: min(end, limit)] for row, end, limit in zip(rows, ends, limits, strict=True)]


def sample_in_batches(
    model: PreTrainedModel,
    temperature: float,
    size: int,
    contexts: list[list[int]],
    limits: list[int],
    stop_tokens: list[int],
) -> list[list[int]]:
    return [
        turn
        for at in range(0, len(contexts), size)
        for turn in sample_batch(model, temperature, contexts[at : at + size], limits[at : at + size], stop_tokens)
    ]


def as_trl_row(episode: Episode, pad: int) -> dict[str, Any]:
    if episode.fault:
        # TRL needs a row for each prompt. This one has no reward and no token to train on.
        return {"prompt_ids": [pad], "completion_ids": [pad], "env_mask": [0], "reward": None, "success": False}
    start = episode.mask.index(1)
    return {
        "prompt_ids": episode.tokens[:start],
        "completion_ids": episode.tokens[start:],
        "env_mask": episode.mask[start:],
        "reward": episode.reward,
        "success": episode.success,
    }


@dataclass
class Rollout:
    url: str
    sample_size: int
    # Where every episode is written, if anywhere.
    log: Path | None

    def __call__(self, prompts: list[str], trainer: GRPOTrainer) -> dict[str, Any]:
        """A prompt names a task, as `train/12`. TRL has already repeated it for each rollout of its group."""
        episodes = [Episode(split, int(index)) for split, index in (prompt.split("/") for prompt in prompts)]
        checkpointing = trainer.args.gradient_checkpointing_kwargs
        with unwrap_model_for_generation(
            trainer.model_wrapped, trainer.accelerator, gradient_checkpointing_kwargs=checkpointing
        ) as model:
            play(self.url, episodes, partial(sample_in_batches, model, trainer.temperature, self.sample_size))
        self.record(episodes, trainer)
        rows = [as_trl_row(episode, trainer.processing_class.pad_token_id) for episode in episodes]
        # TRL scores the sampled tokens itself, so it needs no log-probabilities.
        return {"logprobs": None, **{key: [row[key] for row in rows] for key in rows[0]}}

    def record(self, episodes: list[Episode], trainer: GRPOTrainer) -> None:
        """Every process takes part, so that all stop together if the server has gone."""
        where = {"update": trainer.state.global_step, "process": trainer.accelerator.process_index}
        records = gather_object(
            [{**where, **(asdict(each) if self.log else {"fault": each.fault})} for each in episodes]
        )
        faults = [record["fault"] for record in records if record["fault"]]
        if len(faults) == len(records):
            sys.exit(f"Every episode of this step failed: {faults[0]}")
        if not trainer.accelerator.is_main_process:
            return
        if faults:
            print(f"{len(faults)} of {len(records)} episodes failed and are left out: {faults[0]}", file=sys.stderr)
        if self.log:
            with self.log.open("a", encoding="utf-8") as file:
                file.writelines(json.dumps(record) + "\n" for record in records)


def environment(reward: list[float | None], success: list[bool], log_metric: Any, **_: Any) -> list[float | None]:
    """TRL passes on the columns that the rollout returned."""
    log_metric("faults", reward.count(None) / len(reward))
    log_metric("success", sum(success) / max(1, len(reward) - reward.count(None)))
    return reward
