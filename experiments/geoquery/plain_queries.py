"""Prints GeoQuery's questions with shorter gold queries in `train`, for the supervised control. See docs/guides/geoquery.md.

python3 plain_queries.py DATABASE QUESTIONS

QUESTIONS is what `rehearse data --dump --json` prints. The source names every table as `CITY AS CITYalias0`, which
triples a query's tokens. A query keeps its aliases only where it would give other rows without them.
"""

import json
import re
import sys

from grading import LITERAL, copy_of, rows_of
from report import events_in

KEYWORDS = r"\b(select|distinct|from|where|and|or|not|in|as|on|join|left|outer|group|order|by|having|desc|limit|max|min|count|sum|avg)\b"


def tidied(query: str) -> str:
    """Names in lower case, text in single quotes, and no padding."""
    query = re.sub(KEYWORDS, lambda word: word[0].upper(), query.lower())
    query = LITERAL.sub(lambda text: f"'{text[0][1:-1]}'", query)
    return re.sub(r"(?<=\() | (?=[),])| ?;$", "", query)


def candidates(query: str) -> list[str]:
    """The shortest first."""
    unaliased = re.sub(r"\b(\w+) AS \1alias\d+", r"\1", query)
    bare, qualified = re.sub(r"\w+alias\d+\.", "", unaliased), re.sub(r"(?<!TABLE)alias\d+\.", ".", unaliased)
    return [tidied(each) for each in (bare, qualified, query)] + [query]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    database = copy_of(sys.argv[1])
    for each in events_in(sys.argv[2], "sql-question"):
        query, wanted = each["query"], rows_of(database, each["query"])
        if each["split"] == "train" and wanted:
            query = next(short for short in candidates(query) if rows_of(database, short) == wanted)
        print(json.dumps({"question": each["question"], "query": query, "split": each["split"]}))
