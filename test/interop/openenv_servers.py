"""Three environments on the real OpenEnv server, each under its own path. Usage: openenv_servers.py LOG"""

import json
import sys
import time

from fastapi import FastAPI
from fastmcp import FastMCP
from loopback import serve
from openenv.core.env_server.http_server import create_app
from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.mcp_environment import MCPEnvironment
from openenv.core.env_server.mcp_types import CallToolAction, CallToolObservation
from openenv.core.env_server.types import Action, Observation, State
from pydantic import Field


class Stateless:
    SUPPORTS_CONCURRENT_SESSIONS = True

    @property
    def state(self):
        return State()


class Say(Action):
    message: str


class Told(Observation):
    text: str = ""


class Doors(Stateless, Environment):
    """The game of test/support/toy.ts, with listed tasks. It logs what each episode earned."""

    def list_splits(self):
        return ["train", "validation", "test"]

    def num_tasks(self, split):
        return 4

    def reset(self, split, index):
        self.task, self.opened = f"{split}-{index}", False
        self.door, self.secret = ["ac", "ad", "bc", "bd"][index]
        return Told(text=self.door)

    def step(self, action):
        if not self.opened and action.message == self.door:
            self.opened = True
            return Told(text=self.secret, reward=0.25)
        last = 0.75 if self.opened and action.message == self.secret else 0
        with open(sys.argv[1], "a") as log:
            print(json.dumps({"task": self.task, "reward": 0.25 * self.opened + last}), file=log)
        return Told(reward=last, done=True)


class Guess(Action):
    number: int = Field(ge=0, le=9)


class Hint(Observation):
    hint: str
    guesses: int


class Guessing(Stateless, Environment):
    """A structured action and seeds. Guessing 7, 8 or 9 breaks it, each in another way."""

    def reset(self, seed=None):
        self.number, self.guesses = seed % 7, 0
        return Hint(hint="Guess.", guesses=0, metadata={"number": self.number})

    def step(self, action):
        if action.number == 7:
            raise KeyError("seven")
        if action.number == 8:
            return Hint(hint="No count.")
        if action.number == 9:
            time.sleep(6)
        self.guesses += 1
        right = action.number == self.number
        return Hint(hint="Yes." if right else "No.", guesses=self.guesses, reward=right, done=right)


class Adder(Stateless, MCPEnvironment):
    """Tools, and a task that is only in the metadata."""

    def __init__(self):
        tools = FastMCP("adder")

        @tools.tool
        def add(a: int, b: int) -> int:
            """Add two numbers."""
            return a + b

        super().__init__(tools)

    def reset(self, seed=None):
        return Observation(metadata={"question": "Make 5."})

    def _step_impl(self, action, timeout_s=None):
        raise TypeError("Only tools")

    async def step_async(self, action):
        observation = await super().step_async(action)
        if getattr(observation, "result", None) and observation.result.data == 5:
            observation.reward, observation.done = 1, True
        return observation


app = FastAPI()
app.mount("/doors", create_app(Doors, Say, Told, env_name="doors", max_concurrent_envs=6))
app.mount("/guessing", create_app(Guessing, Guess, Hint))
app.mount("/adder", create_app(Adder, CallToolAction, CallToolObservation))
serve(app)
