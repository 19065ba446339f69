"""Makes test/fixtures/methods.json: advantages, losses and gradients from TRL's and verl's own code.

    pip install -r test/oracle/requirements.txt
    pip install --no-deps verl==VERSION    # requirements.txt has the version, and the reason
    python test/oracle/make_method_fixtures.py

The libraries work in f64 on inputs that f32 holds exactly. They see each episode as one padded row, in which the
environment's replies lie masked between the turns. The fixture lists only sampled tokens, all episodes end to end.
TRL computes its advantages in the middle of generating, so its losses are given verl's.
"""

import json
import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from trl import GRPOTrainer, RLOOTrainer
from trl.rewards import get_soft_overlong_punishment
from verl.trainer.ppo import core_algos as verl
from verl.workers.config import ActorConfig

FIXTURE = Path(__file__).parent.parent / "fixtures" / "methods.json"

REWARDS = [[1, 0, 0, 0], [0.75, 0.75, 0.75, 0.75], [0.25, 1, -0.5, 0.625], [1, 1, 0, 1], [0, 1, 0.125, 0.875]]
# Each episode's mean log-ratio: far from GSPO's range of -3e-4 to 4e-4, and close to each end on both of its sides.
DRIFTS = [
    [0.03, -0.03, -3.5e-4, -2.5e-4],
    [0.02, -0.02, 0, 0.01],
    [0.03, 3.5e-4, 1e-4, 4.5e-4],
    [-0.03, -1e-4, 4.5e-4, -3.5e-4],
    [-0.01, 0.01, 3.5e-4, 2e-4],
]
MAX_LENGTH = 20
REPLY_LENGTH = 2
KL_WEIGHT = 0.25

Clip = tuple[float, float]
Loss = Callable[[Tensor], Tensor]


@dataclass
class Batch:
    turn_lengths: list[list[int]]
    group: np.ndarray
    mask: Tensor
    final_rewards: Tensor
    turn_rewards: Tensor
    old: Tensor
    now: Tensor
    reference: Tensor
    old_values: Tensor
    values: Tensor

    def sampled(self, rows: Tensor) -> list[float]:
        return [float(f"{value:.10g}") for value in rows[self.mask.bool()].tolist()]


def make_batch() -> Batch:
    rng = random.Random(7)
    torch.manual_seed(7)
    rewards = [reward for group in REWARDS for reward in group]
    turn_lengths = [[rng.randint(2, 6) for _ in range(rng.randint(1, 3))] for _ in rewards]
    width = max(sum(lengths) + REPLY_LENGTH * len(lengths) for lengths in turn_lengths)
    mask, final_rewards, turn_rewards = (torch.zeros(len(rewards), width) for _ in range(3))
    for row, lengths in enumerate(turn_lengths):
        end = -REPLY_LENGTH
        for length in lengths:
            end += REPLY_LENGTH + length
            mask[row, end - length : end] = 1
            turn_rewards[row, end - 1] = rng.choice([-0.25, 0, 0.25, 0.5])
        final_rewards[row, end - 1] = rewards[row]

    def between(low: float, high: float) -> Tensor:
        return low + (high - low) * torch.rand(mask.shape)

    def as_f32(rows: Tensor) -> Tensor:
        return rows.float().double()

    old, old_values, noise = as_f32(between(-3, -0.7)), as_f32(between(-0.5, 1)), between(-0.4, 0.4)
    noise -= (noise * mask).sum(1, keepdim=True) / mask.sum(1, keepdim=True)
    return Batch(
        turn_lengths=turn_lengths,
        group=np.array([g for g, group in enumerate(REWARDS) for _ in group]),
        mask=mask,
        final_rewards=final_rewards,
        turn_rewards=turn_rewards,
        old=old,
        now=as_f32(old + noise + torch.tensor(DRIFTS).reshape(-1, 1)),
        reference=as_f32(old + between(-0.7, 0.7)),
        old_values=old_values,
        values=as_f32(old_values + between(-0.5, 0.5)),
    )


def trl_loss(batch: Batch, trainer: type, advantages: Tensor, clip: Clip, **settings: Any) -> Loss:
    """The trainer's `_compute_loss`, on one process, with a model that answers with the given log-probabilities."""

    def loss(logprobs: Tensor) -> Tensor:
        fields = {
            "_get_per_token_logps_and_entropies": lambda *_, **__: (logprobs, torch.zeros_like(logprobs), None),
            "_metrics": {"train": defaultdict(list)},
            "_entropy_bonus_enabled": False,
            "accelerator": SimpleNamespace(num_processes=1, gather=lambda x: x, reduce=lambda x, reduction: x),
            # TRL by default also multiplies the KL term by the ratio. GRPO's paper and verl do not.
            "args": SimpleNamespace(delta=None, steps_per_generation=1, use_bias_correction_kl=False),
            "aux_loss_enabled": False,
            "beta": 0.0,
            "current_gradient_accumulation_steps": 1,
            "epsilon_low": clip[0],
            "epsilon_high": clip[1],
            "importance_sampling_level": "token",
            "max_completion_length": MAX_LENGTH,
            "model": SimpleNamespace(training=True),
            "off_policy_mask_threshold": None,
            "top_entropy_quantile": 1.0,
            "use_vllm": False,
        }
        prompt = torch.ones(len(batch.mask), 1)
        inputs = {
            "prompt_ids": prompt,
            "prompt_mask": prompt,
            "completion_ids": torch.ones_like(batch.mask),
            "completion_mask": batch.mask,
            "advantages": advantages[:, 0],
            "old_per_token_logps": batch.old,
            "old_logps": (batch.old * batch.mask).sum(1),
            "ref_per_token_logps": batch.reference,
            "num_items_in_batch": batch.mask.sum(),
        }
        return trainer._compute_loss(SimpleNamespace(**(fields | settings)), None, inputs)

    return loss


def verl_loss(batch: Batch, name: str, advantages: Tensor, clip: Clip, average: str) -> Loss:
    config = ActorConfig(
        strategy="fsdp", rollout_n=4, use_dynamic_bsz=True, clip_ratio_low=clip[0], clip_ratio_high=clip[1]
    )
    config.global_batch_info["loss_scale_factor"] = MAX_LENGTH
    policy_loss = verl.get_policy_loss_fn(name)
    return lambda logprobs: policy_loss(batch.old, logprobs, advantages, batch.mask, average, config)[0]


def with_verl_kl(batch: Batch, loss: Loss, average: str) -> Loss:
    return lambda logprobs: loss(logprobs) + KL_WEIGHT * verl.agg_loss(
        verl.kl_penalty(logprobs, batch.reference, "low_var_kl"), batch.mask, average
    )


def differentiated(batch: Batch, loss: Loss, at: Tensor) -> dict[str, Any]:
    leaf = at.clone().requires_grad_()
    value = loss(leaf)
    value.backward()
    return {"loss": value.item(), "gradient": batch.sampled(leaf.grad)}


def main() -> None:
    torch.set_default_dtype(torch.float64)
    torch.set_num_threads(1)
    batch = make_batch()
    outcome = (batch.final_rewards, batch.mask, batch.group)
    # 1e-4 is TRL's epsilon, and ours.
    grpo = verl.compute_grpo_outcome_advantage(*outcome, epsilon=1e-4)[0]
    centred = verl.compute_grpo_outcome_advantage(*outcome, norm_adv_by_std_in_grpo=False)[0]
    rloo = verl.compute_rloo_outcome_advantage(*outcome)[0]
    ppo, returns = verl.compute_gae_advantage_return(batch.final_rewards, batch.old_values, batch.mask, 1, 1)
    ppo_turns, turn_returns = verl.compute_gae_advantage_return(batch.turn_rewards, batch.old_values, batch.mask, 1, 1)
    distill = -verl.kl_penalty(batch.old, batch.reference, "k1")

    usual, higher, narrow, loop = (0.2, 0.2), (0.2, 0.28), (3e-4, 4e-4), (1 - 1 / 1.1, 0.1)
    by_episode, by_token = "seq-mean-token-mean", "token-mean"
    from_trl = {
        "grpo": trl_loss(batch, GRPOTrainer, grpo, usual, loss_type="grpo"),
        "dr-grpo": trl_loss(batch, GRPOTrainer, centred, usual, loss_type="dr_grpo"),
        "dapo": trl_loss(batch, GRPOTrainer, grpo, higher, loss_type="dapo"),
        "gspo": trl_loss(batch, GRPOTrainer, grpo, narrow, loss_type="grpo", importance_sampling_level="sequence"),
        "loop": trl_loss(batch, GRPOTrainer, rloo, loop, loss_type="grpo"),
        "rloo": trl_loss(batch, RLOOTrainer, rloo, usual),
        "grpo with kl": trl_loss(batch, GRPOTrainer, grpo, usual, loss_type="grpo", beta=KL_WEIGHT),
        "dapo with kl": trl_loss(batch, GRPOTrainer, grpo, higher, loss_type="dapo", beta=KL_WEIGHT),
    }
    from_verl = {
        "grpo": verl_loss(batch, "vanilla", grpo, usual, by_episode),
        "dr-grpo": verl_loss(batch, "vanilla", centred, usual, "seq-mean-token-sum-norm"),
        "dapo": verl_loss(batch, "vanilla", grpo, higher, by_token),
        "gspo": verl_loss(batch, "gspo", grpo, narrow, by_episode),
        "gspo by token": verl_loss(batch, "gspo", ppo_turns, narrow, by_episode),
        "loop": verl_loss(batch, "vanilla", rloo, loop, by_episode),
        "rloo": verl_loss(batch, "gpg", rloo, usual, "seq-mean-token-sum"),
        "ppo": verl_loss(batch, "vanilla", ppo, usual, by_token),
        "ppo by turn": verl_loss(batch, "vanilla", ppo_turns, usual, by_token),
        "distill": verl_loss(batch, "vanilla", distill, usual, by_token),
    }
    from_verl["grpo with kl"] = with_verl_kl(batch, from_verl["grpo"], by_episode)
    from_verl["dapo with kl"] = with_verl_kl(batch, from_verl["dapo"], by_token)

    def value_loss(came: Tensor) -> Loss:
        return lambda values: verl.compute_value_loss(values, came, batch.old_values, batch.mask, 0.2)[0]

    inputs = {
        "old": batch.old,
        "now": batch.now,
        "reference": batch.reference,
        "oldValues": batch.old_values,
        "values": batch.values,
        "turnRewards": batch.turn_rewards,
    }
    advantages = {
        "grpo": grpo,
        "grpo, verl's epsilon": verl.compute_grpo_outcome_advantage(*outcome)[0],
        "dr-grpo": centred,
        "rloo": rloo,
        "ppo": ppo,
        "ppo by turn": ppo_turns,
        "distill": distill,
    }
    overlong = get_soft_overlong_punishment(MAX_LENGTH, MAX_LENGTH // 5)
    fixture = {
        "versions": {name: version(name) for name in ("torch", "trl", "verl")},
        "maxLength": MAX_LENGTH,
        "klWeight": KL_WEIGHT,
        "rewards": REWARDS,
        "turnLengths": batch.turn_lengths,
        "tokens": {name: batch.sampled(rows) for name, rows in inputs.items()},
        "advantages": {name: batch.sampled(rows) for name, rows in advantages.items()},
        "trl": {name: differentiated(batch, loss, batch.now) for name, loss in from_trl.items()},
        "verl": {name: differentiated(batch, loss, batch.now) for name, loss in from_verl.items()},
        "rlooOnPolicy": differentiated(batch, trl_loss(batch, RLOOTrainer, rloo, usual), batch.old),
        "valueLoss": {
            "ppo": differentiated(batch, value_loss(returns), batch.values),
            "ppo by turn": differentiated(batch, value_loss(turn_returns), batch.values),
        },
        "kl": batch.sampled(verl.kl_penalty(batch.now, batch.reference, "low_var_kl")),
        "overlongByLength": overlong(completion_ids=[[0] * length for length in range(MAX_LENGTH + 1)]),
    }
    FIXTURE.write_text(json.dumps(fixture, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
