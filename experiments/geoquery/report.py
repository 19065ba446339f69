"""Compares two evaluations on GeoQuery. See docs/guides/geoquery.md.

python3 report.py DATABASE QUESTIONS BEFORE AFTER

QUESTIONS is what `rehearse data --dump --json` prints, and BEFORE and AFTER are what `rehearse eval --episodes --json` does.
"""

import json
import statistics
import sys
from collections import Counter
from typing import Any

from grading import Episode, answer_of, changed_copy, copy_of, fault_of, pattern_of, queries_in, rows_of

CHANGED_COPIES = 5


def events_in(path: str, kind: str) -> list[dict[str, Any]]:
    with open(path, encoding="utf-8") as file:
        return [event for event in map(json.loads, file) if event["event"] == kind]


def episodes_in(path: str) -> list[Episode]:
    return events_in(path, "episodes")[-1]["episodes"]


def question_of(episode: Episode) -> str:
    return episode["messages"][1]["content"]


def gain_of(before: list[bool], after: list[bool]) -> dict[str, Any]:
    """The 95% interval is the normal one for the mean of each task's own difference."""
    differences = [b - a for a, b in zip(before, after, strict=True)]
    gain = statistics.mean(differences)
    margin = 1.96 * statistics.stdev(differences) / len(differences) ** 0.5
    return {
        "tasks": len(differences),
        "before": sum(before) / len(before),
        "after": sum(after) / len(after),
        "gainInterval": [gain - margin, gain + margin],
        "mended": differences.count(1),
        "broken": differences.count(-1),
    }


def successes(episodes: list[Episode]) -> list[bool]:
    return [episode["success"] for episode in episodes]


def retries(episodes: list[Episode]) -> dict[str, int]:
    """What follows a first query that gave an error or no rows."""
    replies = [(episode, [m["content"] for m in episode["messages"] if m["role"] == "tool"]) for episode in episodes]
    failed = [episode for episode, said in replies if said and said[0].startswith(("Error", "No rows"))]
    again = [queries for queries in map(queries_in, failed) if len(queries) > 1]
    return {
        "failed first": len(failed),
        "tried again": len(again),
        "repeated it": sum(queries[0] == queries[1] for queries in again),
        "mended it": sum(successes(failed)),
    }


def report(path: str, questions: list[dict[str, Any]], before: list[Episode], after: list[Episode]) -> dict[str, Any]:
    if [episode["task"] for episode in before] != [episode["task"] for episode in after]:
        raise ValueError("The two evaluations are of different tasks.")
    database, copies = copy_of(path), [changed_copy(path, seed) for seed in range(CHANGED_COPIES)]
    gold_by_question = {each["question"]: each["query"] for each in questions if each["split"] == "test"}
    golds = [gold_by_question[question_of(episode)] for episode in before]
    known = {pattern_of(each["query"]) for each in questions if each["split"] == "train"}

    def agrees(episode: Episode, gold: str, databases: list) -> bool:
        query = answer_of(database, episode)
        return all(rows_of(each, query) == rows_of(each, gold) for each in databases if rows_of(each, gold))

    def passes_on(databases: list) -> list[list[bool]]:
        return [[e["success"] and agrees(e, gold, databases) for e, gold in zip(side, golds)] for side in (before, after)]

    def with_pattern(is_known: bool) -> dict[str, Any]:
        chosen = [(pattern_of(gold) in known) == is_known for gold in golds]
        return gain_of(*([e["success"] for e, take in zip(side, chosen) if take] for side in (before, after)))

    faults = Counter(
        fault_of(database, answer_of(database, old), answer_of(database, new), gold)
        for old, new, gold in zip(before, after, golds)
        if new["success"] and not old["success"]
    )
    return {
        "all": gain_of(successes(before), successes(after)),
        "graded otherwise by Python's SQLite": sum(
            e["success"] != agrees(e, gold, [database]) for side in (before, after) for e, gold in zip(side, golds)
        ),
        "mended by": dict(faults.most_common()),
        "pattern in train": with_pattern(True),
        "pattern not in train": with_pattern(False),
        "without lucky passes": gain_of(*passes_on(copies)),
        "retries before": retries(before),
        "retries after": retries(after),
    }


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    found = report(sys.argv[1], events_in(sys.argv[2], "sql-question"), episodes_in(sys.argv[3]), episodes_in(sys.argv[4]))
    for name, value in found.items():
        print(f"{name}: {json.dumps(value)}")
