"""Plays on a server with OpenEnv's own clients, and prints what they saw. Arguments come as JSON on standard input."""

import json
import sys
from dataclasses import asdict

from openenv.core.generic_client import GenericEnvClient
from openenv.core.mcp_client import MCPToolClient

given = json.load(sys.stdin)
seen = {}

headers = {"Authorization": f"Bearer {given['token']}"}
with GenericEnvClient(base_url=given["assistant"], headers=headers).sync() as env:
    seen["results"] = [asdict(env.reset(split="dev", index=5))]
    try:
        env.step({"wrong": 1})
    except RuntimeError as error:
        seen["error"] = str(error)
    seen["results"] += [asdict(env.step({"message": turn})) for turn in given["turns"]]
    seen["state"] = env.state()

with MCPToolClient(base_url=given["search"]).sync() as env:
    env.reset(seed=3)
    seen["tools"] = [tool.model_dump() for tool in env.list_tools()]
    seen["found"] = env.call_tool("search", query=given["query"])

print(json.dumps(seen))
