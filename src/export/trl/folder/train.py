"""Goes on with a run of Rehearse in TRL's `GRPOTrainer`. See README.md."""

import argparse
import hashlib
import json
import math
import sys
from pathlib import Path
from typing import Any, NoReturn

import torch
from accelerate import PartialState
from datasets import Dataset
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig, TrainerCallback, set_seed
from transformers.utils import cached_file
from trl import GRPOConfig, GRPOTrainer

from episodes import FAULTS, server_state
from rollout import Rollout, environment

HERE = Path(__file__).resolve().parent
ADAPTER = HERE / "adapter"


def read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_text(encoding="utf-8"))


SETTINGS = read_json(HERE / "trainer.json")


def refuse(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(2)


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--server", default="http://127.0.0.1:8000", help="the address of `rehearse serve`")
    add("--out", type=Path, default=Path("trained"), help="a new folder for the adapter and its checkpoints")
    add("--steps", type=count, default=SETTINGS["steps"], help="batches of episodes to learn from")
    add("--model", help="another base model, which starts a new adapter")
    add("--batch-size", type=count, default=16, help="the most episodes in one process's backward pass")
    add("--sample-size", type=count, default=64, help="the most episodes that one process samples at once")
    add("--save-every", type=count, default=10, help="steps between checkpoints")
    add("--resume", action="store_true", help="go on from the last checkpoint in --out")
    add("--episodes", action="store_true", help="write every episode to episodes.jsonl in --out")
    add("--cpu", action="store_true", help="use no GPU, even if there is one")
    flags = parser.parse_args()
    if flags.resume and not any(flags.out.glob("checkpoint-*")):
        refuse(f"{flags.out} has no checkpoint to resume from.")
    if not flags.resume and flags.out.exists() and (flags.out.is_file() or any(flags.out.iterdir())):
        refuse(f"{flags.out} is not empty, and is never overwritten. Name another --out, or add --resume.")
    return flags


def check_server(url: str, tokenizer_source: str) -> None:
    try:
        state = server_state(url)
    except FAULTS as error:
        refuse(f"{url} cannot be used: {error}. Start `rehearse serve` as README.md says.")
    try:
        tokenizer = Path(cached_file(tokenizer_source, "tokenizer.json")).read_bytes()
    except (OSError, ValueError) as error:
        refuse(f"{tokenizer_source} cannot be read: {error}")
    if state.get("tokenizer_sha256") != hashlib.sha256(tokenizer.removeprefix(b"\xef\xbb\xbf")).hexdigest():
        refuse(
            f"The server's tokenizer is not that of {tokenizer_source}. Give the server the same model and revision."
        )
    if state.get("environment_sha256") != SETTINGS["environment_sha256"]:
        print("Warning: the server's environment, data or reward differs from the exported run's.", file=sys.stderr)


def grpo_config(flags: argparse.Namespace) -> GRPOConfig:
    """A step of Rehearse is one batch of episodes and several updates. TRL counts the updates."""
    grpo, minibatches = SETTINGS["grpo"], SETTINGS["minibatches"]
    on_gpu = torch.cuda.is_available() and not flags.cpu
    processes = PartialState(cpu=not on_gpu).num_processes
    episodes = grpo["generation_batch_size"]
    share, left_over = divmod(episodes, minibatches * processes)
    if left_over:
        refuse(
            f"{episodes} episodes a step cannot be shared evenly by {processes} processes and {minibatches} "
            "minibatches. Change generation_batch_size in trainer.json, or the number of processes."
        )
    batch_size = max(size for size in range(1, flags.batch_size + 1) if share % size == 0)
    updates = grpo["num_iterations"] * minibatches
    settings = {
        "output_dir": str(flags.out),
        "max_steps": flags.steps * updates,
        "logging_steps": updates,
        "save_steps": flags.save_every * updates,
        "per_device_train_batch_size": batch_size,
        "gradient_accumulation_steps": share // batch_size,
        "use_cpu": not on_gpu,
        "bf16": on_gpu and torch.cuda.is_bf16_supported(),
        "activation_checkpointing": on_gpu,
        "ddp_find_unused_parameters": False,
        "report_to": "none",
    }
    return GRPOConfig(**settings | grpo)


def load_model(other: str | None, dtype: torch.dtype) -> PeftModel:
    lora = LoraConfig.from_pretrained(ADAPTER)
    if other:
        base = AutoModelForCausalLM.from_pretrained(
            Path(other).resolve() if Path(other).is_dir() else other, dtype=dtype
        )
    elif (ADAPTER / "base").is_dir():
        base = AutoModelForCausalLM.from_pretrained(ADAPTER / "base", dtype=dtype)
    else:
        base = AutoModelForCausalLM.from_pretrained(lora.base_model_name_or_path, revision=lora.revision, dtype=dtype)
    # A model's own sampling settings, such as a repetition penalty, would make it sample what it is not trained on.
    base.generation_config = GenerationConfig(eos_token_id=base.generation_config.eos_token_id)
    if other:
        fresh = LoraConfig(task_type="CAUSAL_LM", r=lora.r, lora_alpha=lora.lora_alpha, target_modules="all-linear")
        return get_peft_model(base, fresh)
    model = PeftModel.from_pretrained(base, ADAPTER, is_trainable=True)
    model.peft_config["default"].base_model_name_or_path = base.name_or_path
    return model


def write_job(folder: Path, same_model: bool) -> None:
    """`rehearse import` reads from these files which job an adapter is for."""
    if (ADAPTER / "agent.json").exists():
        (folder / "agent.json").write_bytes((ADAPTER / "agent.json").read_bytes())
    job = read_json(ADAPTER / "rehearse.json")
    settings = {name: value for name, value in job["settings"].items() if same_model or name != "model"}
    (folder / "rehearse.json").write_text(json.dumps({"preset": job["preset"], "settings": settings}), encoding="utf-8")


class JobInCheckpoints(TrainerCallback):
    def __init__(self, same_model: bool) -> None:
        self.same_model = same_model

    def on_save(self, args: GRPOConfig, state: Any, control: Any, **_: Any) -> None:
        if args.should_save:
            write_job(Path(args.output_dir) / f"checkpoint-{state.global_step}", self.same_model)


def main() -> None:
    flags = parse_flags()
    tokenizer_source = flags.model or str(ADAPTER)
    check_server(flags.server, tokenizer_source)
    config = grpo_config(flags)
    set_seed(config.seed)
    with (HERE / "tasks.jsonl").open(encoding="utf-8") as lines:
        tasks = [json.loads(line) for line in lines if line.strip()]
    names = [f"{task['split']}/{task['index']}" for task in tasks]
    if not names:
        refuse("tasks.jsonl has no tasks.")
    # TRL drops a batch that is not full, so a short list is repeated until it fills one.
    names *= math.ceil(config.generation_batch_size / config.num_generations / len(names))
    trainer = GRPOTrainer(
        model=load_model(flags.model, torch.bfloat16 if config.bf16 else torch.float32),
        args=config,
        processing_class=AutoTokenizer.from_pretrained(tokenizer_source),
        train_dataset=Dataset.from_dict({"prompt": names}),
        rollout_func=Rollout(flags.server, flags.sample_size, flags.out / "episodes.jsonl" if flags.episodes else None),
        reward_funcs=environment,
        callbacks=[JobInCheckpoints(same_model=not flags.model)],
    )
    trainer.train(resume_from_checkpoint=flags.resume)
    trainer.save_model()
    trainer.save_state()
    if config.should_save:
        write_job(flags.out, same_model=not flags.model)
    trainer.accelerator.end_training()


if __name__ == "__main__":
    main()
