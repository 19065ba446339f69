"""Grades queries again with Python's own SQLite, on the database and on copies with changed rows."""

import json
import random
import re
import sqlite3
from typing import Any

Episode = dict[str, Any]

LITERAL = re.compile(r"""'[^']*'|"[^"]*\"""")
SELECT_LIST = re.compile(r"^\s*SELECT\s+(.*?)\s+FROM\s", re.I | re.S)
# Each number, and the column that says whose it is: a river has the same length in every state.
NUMBERS = [
    ("city", "population", "rowid"),
    ("state", "population", "rowid"),
    ("state", "area", "rowid"),
    ("lake", "area", "lake_name"),
    ("mountain", "mountain_altitude", "rowid"),
    ("river", "length", "river_name"),
    ("highlow", "highest_elevation", "rowid"),
    ("highlow", "lowest_elevation", "rowid"),
]


def copy_of(path: str) -> sqlite3.Connection:
    copy = sqlite3.connect(":memory:")
    with open(path, "rb") as file:
        copy.deserialize(file.read())
    return copy


def changed_copy(path: str, seed: int) -> sqlite3.Connection:
    """Every number is scaled by a factor from 1/3 to 3, and the rows of each table are shuffled."""
    copy, chance = copy_of(path), random.Random(seed)
    for table, column, owner in NUMBERS:
        for (name,) in copy.execute(f"SELECT DISTINCT {owner} FROM {table}").fetchall():
            scale = f"UPDATE {table} SET {column} = CAST({column} * ? AS INTEGER) WHERE {owner} = ?"
            copy.execute(scale, (3 ** chance.uniform(-1, 1), name))
    copy.execute("UPDATE state SET density = 1.0 * population / area")
    for (table,) in copy.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        rows = copy.execute(f"SELECT * FROM {table}").fetchall()
        chance.shuffle(rows)
        copy.execute(f"DELETE FROM {table}")
        copy.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
    return copy


def rows_of(database: sqlite3.Connection, query: str) -> set[tuple] | None:
    """None if it fails."""
    try:
        return set(database.execute(query).fetchall())
    except sqlite3.Error:
        return None


def queries_in(episode: Episode) -> list[str]:
    """Those of the calls that are well formed."""
    queries = []
    for message in episode["messages"]:
        calls = re.findall(r"<tool_call>(.*?)</tool_call>", message["content"], re.S)
        for call in calls if message["role"] == "assistant" else []:
            try:
                arguments = json.loads(call)["arguments"]
                queries.append((json.loads(arguments) if isinstance(arguments, str) else arguments)["query"])
            except (ValueError, KeyError, TypeError):
                continue
    return queries


def answer_of(database: sqlite3.Connection, episode: Episode) -> str:
    """The last query that ran, or else the last that was written."""
    queries = queries_in(episode)
    return ([""] + queries + [query for query in queries if rows_of(database, query) is not None])[-1]


def fault_of(database: sqlite3.Connection, wrong: str, right: str, gold: str) -> str:
    """Names the smallest change that makes the base's query pass."""
    if not wrong:
        return "a valid call"
    wanted = rows_of(database, gold)
    respelled = [LITERAL.sub(lambda value: value[0].lower(), wrong)]
    respelled += [wrong.replace(ours, theirs) for ours in LITERAL.findall(wrong) for theirs in LITERAL.findall(gold)]
    if any(rows_of(database, query) == wanted for query in respelled):
        return "the spelling of values"
    own, theirs = SELECT_LIST.match(wrong), SELECT_LIST.match(right)
    lists = (own[1].split(",") + ([theirs[1]] if theirs else [])) if own else []
    if any(rows_of(database, wrong.replace(own[1], columns, 1)) == wanted for columns in lists):
        return "the choice of columns"
    return "the right tables and logic"


def pattern_of(query: str) -> str:
    return LITERAL.sub("?", query)
