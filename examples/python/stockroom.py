"""A stockroom as an OpenEnv server. The agent must find the shelf of an item, then pick as many as were ordered.

    pip install openenv==0.10.0
    python stockroom.py [PORT]

See docs/guides/remote-environments.md for the command that trains on it.
"""

import random
import sys

import uvicorn
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from openenv.core.env_server.http_server import create_app
from openenv.core.env_server.mcp_environment import MCPEnvironment
from openenv.core.env_server.mcp_types import CallToolAction, CallToolObservation
from openenv.core.env_server.types import Observation, State

SYSTEM = "You work in a stockroom. First find the item's shelf. Then pick the order from that shelf."
# Each split has items of its own, so the held-out tasks are new.
ITEMS = {
    "train": ["bolts", "nails", "hinges", "fuses", "washers", "clamps", "hooks", "valves", "pipes", "gloves"],
    "validation": ["rivets", "brushes", "cables"],
    "test": ["springs", "ladders", "buckets", "screws"],
}
AMOUNTS = {"two": 2, "three": 3, "five": 5, "eight": 8, "a pair of": 2, "half a dozen": 6, "a dozen": 12}
WORDINGS = ["I need {} {}.", "Please fetch {} {}.", "Send {} {} to the counter."]
TASKS = {
    split: [
        (wording.format(amount, item), item, n)
        for item in items
        for amount, n in AMOUNTS.items()
        for wording in WORDINGS
    ]
    for split, items in ITEMS.items()
}


class Order(Observation):
    messages: list[dict[str, str]]


class Stockroom(MCPEnvironment):
    """The server makes one of these for each episode."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self) -> None:
        tools = FastMCP("stockroom")
        tools.tool(self.find_shelf)
        tools.tool(self.pick)
        super().__init__(tools)

    def find_shelf(self, item: str) -> str:
        """Find the shelf that holds an item."""
        if self.item.removesuffix("s") not in item.lower():
            raise ToolError("No shelf holds that item.")
        return f"Shelf {self.shelf}"

    def pick(self, shelf: int, count: int) -> str:
        """Take items from a shelf. This completes the order."""
        self.picked = (shelf, count)
        return "Picked."

    def list_splits(self) -> list[str]:
        return list(TASKS)

    def num_tasks(self, split: str) -> int:
        return len(TASKS[split])

    def reset(self, split: str = "train", index: int = 0, seed: int | None = None) -> Order:
        request, self.item, self.count = TASKS[split][index]
        self.shelf = random.Random(seed).randint(10, 99)
        self.picked = None
        return Order(messages=[{"role": "system", "content": SYSTEM}, {"role": "user", "content": request}])

    async def step_async(self, action: CallToolAction) -> Observation:
        observation = await super().step_async(action)
        if self.picked:
            # Each half is paid for, so that a weak model has something to climb. A reward of 1 is a success.
            shelf, count = self.picked
            observation.reward = 0.5 * (shelf == self.shelf) + 0.5 * (count == self.count)
            observation.done = True
        return observation

    def _step_impl(self, action: object, **_: object) -> Observation:
        raise TypeError("The stockroom takes only tool calls.")

    @property
    def state(self) -> State:
        return State()


app = create_app(Stockroom, CallToolAction, CallToolObservation, env_name="stockroom", max_concurrent_envs=48)

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]) if len(sys.argv) > 1 else 8000, access_log=False)
