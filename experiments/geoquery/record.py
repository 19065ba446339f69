"""Prints results/geoquery-run.json, which the page shows.

python3 record.py TRAINING TEST_BEFORE TEST_AFTER EXAMPLES_BEFORE EXAMPLES_AFTER

Each is what `rehearse train --json` or `rehearse eval --episodes --json` printed.
"""

import json
import sys
from typing import Any

from grading import Episode
from report import episodes_in, events_in, gain_of, question_of, successes


def without_schema(episode: Episode) -> Episode:
    """The system message holds rows of the database, which we do not redistribute."""
    return {**episode, "messages": episode["messages"][1:]}


def record(training: str, *evaluations: str) -> dict[str, Any]:
    test_before, test_after, before, after = map(episodes_in, evaluations)
    steps, test = events_in(training, "step"), gain_of(successes(test_before), successes(test_after))
    return {
        "model": events_in(training, "start")[0]["model"],
        "episodes": sum(step["metrics"]["episodes"] for step in steps),
        "leftOut": sum(
            event["metrics"]["faults"]
            for output in (training, *evaluations[:2])
            for event in events_in(output, "step") + events_in(output, "eval")
        ),
        "seconds": round(sum(step["seconds"] for step in steps)),
        "train": [{"step": step["step"], "success": step["metrics"]["success"]} for step in steps],
        "dev": [
            {name: event[name] for name in ("step", "tasks", "success", "interval")}
            for event in events_in(training, "eval")
            if event["split"] == "dev"
        ],
        "test": {name: test[name] for name in ("tasks", "before", "after", "gainInterval")},
        "examples": [
            {"question": question_of(old), "before": without_schema(old), "after": without_schema(new)}
            for old, new in zip(before, after, strict=True)
        ],
    }


if __name__ == "__main__":
    if len(sys.argv) != 6:
        sys.exit(__doc__)
    print(json.dumps(record(*sys.argv[1:]), indent=2))
