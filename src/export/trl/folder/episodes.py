"""Plays episodes on `rehearse serve`, over the OpenEnv protocol.

The server holds the chat format and the limits. It sends the token ids to append and takes the ids that were sampled,
so no text is tokenized here, and the model reads exactly what it would read in Rehearse.
"""

import json
import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

ANSWER_SECONDS = 600

# Writes a turn for each context, given the most tokens that each may have and the tokens that end a turn.
Sampler = Callable[[list[list[int]], list[int], list[int]], list[list[int]]]


class ServerError(Exception):
    """The server answered with an error."""


FAULTS = (ServerError, WebSocketException, OSError)


def open_socket(url: str) -> ClientConnection:
    token = os.environ.get("REHEARSE_SERVER_TOKEN")
    return connect(
        url.rstrip("/").replace("http", "ws", 1) + "/ws",
        additional_headers={"Authorization": f"Bearer {token}"} if token else None,
        open_timeout=60,
        ping_interval=None,
        max_size=None,
        proxy=None,
    )


def receive(socket: ClientConnection) -> dict[str, Any]:
    message = json.loads(socket.recv(ANSWER_SECONDS))
    if message["type"] == "error":
        raise ServerError(message["data"]["message"])
    return message["data"]


def server_state(url: str) -> dict[str, Any]:
    with open_socket(url) as socket:
        socket.send(json.dumps({"type": "state"}))
        return receive(socket)


@dataclass
class Episode:
    split: str
    index: int
    tokens: list[int] = field(default_factory=list)
    # For each token: 1 if the model sampled it, 0 if the environment wrote it.
    mask: list[int] = field(default_factory=list)
    # The opening, and then the reply to each turn.
    observations: list[list[dict[str, Any]]] = field(default_factory=list)
    # None until it is graded, and for ever after a fault. TRL leaves such an episode out of its group's baseline.
    reward: float | None = None
    success: bool = False
    fault: str | None = None

    def append(self, tokens: list[int], sampled: bool) -> None:
        self.tokens += tokens
        self.mask += [int(sampled)] * len(tokens)


@dataclass
class Playing:
    """An episode that is under way."""

    episode: Episode
    socket: ClientConnection
    max_tokens: int = 0
    stop_tokens: list[int] = field(default_factory=list)

    def send(self, kind: str, data: dict[str, Any]) -> None:
        try:
            self.socket.send(json.dumps({"type": kind, "data": data}))
        except FAULTS:
            pass  # `goes_on` then finds the cause, which may be the server's last message

    def goes_on(self) -> bool:
        try:
            result = receive(self.socket)
        except FAULTS as error:
            self.episode.fault = str(error) or type(error).__name__
            return False
        observation = result["observation"]
        self.episode.observations.append(observation["messages"])
        if not result["done"]:
            self.episode.append(observation["tokens"], sampled=False)
            self.max_tokens, self.stop_tokens = observation["max_tokens"], observation["stop_tokens"]
        elif self.episode.tokens:
            self.episode.reward, self.episode.success = result["reward"], observation["success"]
        else:
            self.episode.fault = "The prompt leaves no room for a turn. Raise rollout.maxTokens on the server."
        return not result["done"]


def play(url: str, episodes: list[Episode], sample: Sampler) -> None:
    """Fills in `episodes`. All take each turn together, so that the model samples in batches."""
    with ExitStack() as sockets:
        live: list[Playing] = []
        for episode in episodes:
            try:
                live.append(Playing(episode, sockets.enter_context(open_socket(url))))
                live[-1].send("reset", {"split": episode.split, "index": episode.index, "tokens": True})
            except FAULTS as error:
                episode.fault = str(error) or type(error).__name__
        while live := [each for each in live if each.goes_on()]:
            contexts = [each.episode.tokens for each in live]
            turns = sample(contexts, [each.max_tokens for each in live], live[0].stop_tokens)
            for each, turn in zip(live, turns, strict=True):
                each.episode.append(turn, sampled=True)
                each.send("step", {"tokens": turn})
