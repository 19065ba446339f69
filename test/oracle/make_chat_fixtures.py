"""Makes test/fixtures/chat with transformers.

    pip install -r test/oracle/requirements.txt
    python test/oracle/make_chat_fixtures.py                 # tiny tokenizers and templates of our own
    python test/oracle/make_chat_fixtures.py --smollm2 HuggingFaceTB/SmolLM2-135M-Instruct
    python test/oracle/make_chat_fixtures.py --granite ibm-granite/granite-4.0-350m
    python test/oracle/make_chat_fixtures.py --data DIR      # the real templates in DIR/models

An episode is an opening and some turns, each an action and a reply. For each, transformers renders the whole
conversation so far, and these pieces are cut from its ids:

    opening   the first prompt
    action    from the end of the prompt to the end-of-turn token
    reply     from there to the end of the next prompt
    whole     the last prompt, with whatever the template has done to the history

For the real templates only a SHA-256 of the ids is kept, since the ids would spell out the template.
"""

import argparse
import hashlib
import json
from datetime import datetime
from pathlib import Path
from typing import Any
from unittest import mock

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoTokenizer, PreTrainedTokenizerBase, PreTrainedTokenizerFast

OUT = Path(__file__).parent.parent / "fixtures" / "chat"
DATE = datetime(2024, 7, 26)
Json = dict[str, Any]

# Templates

# No tools, and a default system message.
CHATML = r"""
{%- if messages[0].role != 'system' %}{{ '<|im_start|>system\nAnswer well.<|im_end|>\n' }}{% endif %}
{%- for m in messages %}{{ '<|im_start|>' ~ m.role ~ '\n' ~ m.content ~ '<|im_end|>\n' }}{% endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}
"""

# Tagged calls; a run of tool replies shares one user turn.
TAGGED = r"""
{%- set has_system = messages[0].role == 'system' %}
{{- '<|im_start|>system\n' ~ (messages[0].content if has_system else 'Answer well.') }}
{%- if tools %}
  {{- '\n\nPut each call in <tool_call></tool_call>. You have:' }}
  {%- for tool in tools %}{{ '\n' ~ tool | tojson }}{% endfor %}
{%- endif %}
{{- '<|im_end|>\n' }}
{%- set turns = messages[1:] if has_system else messages %}
{%- set latest = namespace(question=-1) %}
{%- for m in turns %}{% if m.role == 'user' %}{% set latest.question = loop.index0 %}{% endif %}{% endfor %}
{%- for m in turns %}
  {%- if m.role == 'tool' %}
    {%- if loop.first or loop.previtem.role != 'tool' %}{{ '<|im_start|>user' }}{% endif %}
    {{- '\n<tool_response>\n' ~ m.content ~ '\n</tool_response>' }}
    {%- if loop.last or loop.nextitem.role != 'tool' %}{{ '<|im_end|>\n' }}{% endif %}
  {%- else %}
    {{- '<|im_start|>' ~ m.role ~ '\n' }}
    BODY
    {%- for call in m.tool_calls or [] %}
      {%- if m.content or not loop.first %}{{ '\n' }}{% endif %}
      {{- '<tool_call>\n' ~ {'name': call.function.name, 'arguments': call.function.arguments} | tojson ~ '\n</tool_call>' }}
    {%- endfor %}
    {{- '<|im_end|>\n' }}
  {%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}
"""

# Rewrites history: reasoning from before the latest question is dropped, and so is empty reasoning in any past turn.
THINKING = TAGGED.replace(
    "BODY",
    r"""{%- if m.role == 'assistant' and loop.index0 > latest.question and (loop.last or m.reasoning_content) %}
      {{- '<think>\n' ~ (m.reasoning_content or '').strip('\n') ~ '\n</think>\n\n' ~ m.content.lstrip('\n') }}
    {%- else %}{{ m.content }}{% endif %}""",
) + r"""{%- if add_generation_prompt and enable_thinking is false %}{{ '<think>\n\n</think>\n\n' }}{% endif %}"""

# Bare JSON calls, one a turn; a date; trimmed content; indented schemas in the first user turn; quoted tool replies.
BARE = r"""
{%- macro head(role) %}{{ '<|start_header_id|>' ~ role ~ '<|end_header_id|>\n\n' }}{% endmacro %}
{%- set has_system = messages[0].role == 'system' %}
{{- bos_token ~ head('system') ~ 'It is ' ~ strftime_now('%A %d %b %Y') ~ '.\n\n' }}
{{- (messages[0].content if has_system else '') | trim ~ '<|eot_id|>' }}
{%- for m in (messages[1:] if has_system else messages) %}
  {%- if 'tool_calls' in m %}
    {%- if m.tool_calls | length > 1 %}{{ raise_exception('One call a turn.') }}{% endif %}
    {%- set call = m.tool_calls[0].function %}
    {{- head('assistant') ~ {'name': call.name, 'parameters': call.arguments} | tojson }}
  {%- elif m.role == 'tool' %}
    {{- head('ipython') ~ m.content | tojson }}
  {%- else %}
    {{- head(m.role) }}
    {%- if loop.first and tools is not none %}
      {%- for tool in tools %}{{ tool | tojson(indent=4) ~ '\n\n' }}{% endfor %}
    {%- endif %}
    {{- m.content | trim }}
  {%- endif %}
  {{- '<|eot_id|>' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ head('assistant') }}{% endif %}
"""

# Role names are ordinary text, on a tokenizer that marks the first word of a document with a space.
PIECES = r"""
{%- for m in messages %}{{ '### ' ~ m.role ~ '\n' ~ m.content ~ eos_token ~ '\n' }}{% endfor %}
{%- if add_generation_prompt %}{{ '### assistant\n' }}{% endif %}
"""

# In Granite's style: roles between control tokens with no newline, the end of text as the end of a turn, a default
# system message only where there are no tools, and calls put together from strings.
ROLES = r"""
{%- macro role(name) %}{{ '<|start_of_role|>' + name + '<|end_of_role|>' }}{% endmacro %}
{%- set system = namespace(parts=[messages[0].content] if messages[0].role == 'system' else []) %}
{%- if tools %}
  {%- set listed = namespace(text='Call these within <tool_call></tool_call>.\n<tools>') %}
  {%- for tool in tools %}{% set listed.text = listed.text + '\n' + (tool | tojson) %}{% endfor %}
  {%- set system.parts = system.parts + [listed.text + '\n</tools>'] %}
{%- endif %}
{{- role('system') + (system.parts | join('\n\n') or 'Answer well.') + eos_token + '\n' }}
{%- for m in messages %}
  {%- if m.role == 'tool' %}
    {%- if messages[loop.index0 - 1].role != 'tool' %}{{ role('user') }}{% endif %}
    {{- '\n<tool_response>\n' + m.content + '\n</tool_response>' }}
    {%- if loop.last or messages[loop.index0 + 1].role != 'tool' %}{{ eos_token + '\n' }}{% endif %}
  {%- elif m.role != 'system' or not loop.first %}
    {{- role(m.role) + m.content }}
    {%- for call in m.tool_calls or [] %}
      {%- set given = call.function.arguments %}
      {{- ('\n' if m.content or not loop.first else '') + '<tool_call>\n{"name": "' + call.function.name + '", ' }}
      {{- '"arguments": ' + (given if given is string else given | tojson) + '}\n</tool_call>' }}
    {%- endfor %}
    {{- eos_token + '\n' }}
  {%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}{{ role('assistant') }}{% endif %}
"""

# Episodes


def say(role: str, content: str, **more: Any) -> Json:
    return {"role": role, "content": content, **more}


def call(*calls: tuple[str, Any], content: str = "", **more: Any) -> Json:
    return say("assistant", content, toolCalls=[{"name": name, "arguments": args} for name, args in calls], **more)


def turn(action: Json, *reply: Json) -> Json:
    return {"action": action, "reply": list(reply)}


SEARCH = {
    "name": "search",
    "description": "Find passages.",
    "parameters": {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
}
BOOK = {
    "name": "book",
    "description": 'Réserve a "table"\nat a café <now> & pay.',
    "parameters": {
        "type": "object",
        "properties": {
            "2": {"type": "number", "minimum": 1e-07, "maximum": 0.5},
            "où": {"enum": ["salle", "terrasse"]},
            "guests": {"type": "array", "items": {"type": "string"}, "default": []},
        },
        "required": ["où"],
    },
}
NESTED = {"2": 0.00001, "où": "salle", "guests": ["Zoë", "李", "😀"], "more": {"a": [1, 2.5, None, True], "b": {}}}
ORDERED = '{"où":"caf\\u00e9\\n","10":1.0,"2":[1E-7,1e16,-0.0,2.50,12345678901234567890],"n":{"b":1,"0":"a<b"}}'
AWKWARD = "\n\n  x² ½ ٣ 1999\n\n12  3 a\u0085 b \ufeff c e\u0301 I'LL it's <b> <|im_ \ufdd0\U000f0001 😀\t\r\n \x1f\u0085"

CHATS = {
    "a chat without a system message": {
        "messages": [say("user", "hello")],
        "turns": [
            turn(say("assistant", "hello , there ."), say("user", "Who wrote Dune?")),
            turn(say("assistant", "<answer>Herbert</answer>"), say("user", "Sure?"), say("user", "")),
        ],
    },
    "awkward text at the edges of messages": {
        "messages": [say("system", " Be brief.\n"), say("user", AWKWARD)],
        "turns": [turn(say("assistant", "piña\n\n  colada"), say("user", "\ufeff" + AWKWARD + "\ufeff"))],
    },
}
NATIVE = {
    "nested arguments with accents and odd numbers": {
        "messages": [say("system", "Be brief."), say("user", "A table, please.")],
        "tools": [SEARCH, BOOK],
        "turns": [
            turn(call(("search", {"query": "café near me"})), say("tool", 'Chez "Zoë"\n2 km')),
            turn(call(("book", NESTED)), say("tool", "42")),
            turn(say("assistant", "Booked."), say("user", "Thanks")),
        ],
    },
    "arguments as JSON text": {
        "messages": [say("user", "A table, please.")],
        "tools": [BOOK],
        "turns": [turn(call(("book", ORDERED)), say("tool", "ok"))],
    },
}
PARALLEL = {
    "two calls in a turn": {
        "messages": [say("user", "Who is older?")],
        "tools": [SEARCH],
        "turns": [
            turn(
                call(("search", {"query": "Austen"}), ("search", {"query": "Keats"}), content="I will look."),
                say("tool", "1775"),
                say("tool", "1795"),
            )
        ],
    },
}
REASONED = {
    "reasoning before each action": {
        "messages": [say("user", "Who wrote Dune?")],
        "tools": [SEARCH],
        "turns": [
            turn(call(("search", {"query": "Dune"}), reasoning="I should look."), say("tool", "By Herbert.")),
            turn(say("assistant", "  Herbert", reasoning="It says so.\n\nGood."), say("user", "When?")),
        ],
    },
}
# `seen` is the same episode as a template without tools should get it.
TEXT_TOOLS = {
    "tools as text": {
        "messages": [say("system", "Be brief."), say("user", "Who wrote Dune?")],
        "tools": [SEARCH, BOOK],
        "turns": [
            turn(call(("search", {"query": "who wrote Dune"})), say("tool", "Dune (1965) is by Herbert.")),
            turn(call(("book", {"où": "salle"}), ("search", {"query": "é"}), content="Two."), say("tool", "a"), say("tool", "b")),
        ],
        "seen": {
            "messages": [
                say(
                    "system",
                    "Be brief.\nTools:\n<search>query</search> Find passages.\n"
                    '<book>{"2"?:number(minimum=1e-07,maximum=0.5),"où":"salle"|"terrasse","guests"?:[string]}</book> '
                    'Réserve a "table" at a café <now> & pay.',
                ),
                say("user", "Who wrote Dune?"),
            ],
            "turns": [
                turn(say("assistant", "<search>who wrote Dune</search>"), say("user", "Dune (1965) is by Herbert.")),
                turn(say("assistant", 'Two.\n<book>{"où":"salle"}</book>\n<search>é</search>'), say("user", "a\n\nb")),
            ],
        },
    },
}
EPISODES = CHATS | NATIVE | PARALLEL | REASONED | TEXT_TOOLS

# Each format: its episodes, and whether it thinks.
FORMATS = {
    "chatml": (CHATS | TEXT_TOOLS, False),
    "pieces": (CHATS | TEXT_TOOLS, False),
    "tagged": (CHATS | NATIVE | PARALLEL, False),
    "thinking": (CHATS | NATIVE | PARALLEL, False),
    "thinking+": (CHATS | NATIVE | PARALLEL | REASONED, True),
    "bare": (CHATS | NATIVE, False),
    "roles": (CHATS | NATIVE | PARALLEL, False),
}

# What transformers makes of them


def for_transformers(message: Json) -> Json:
    result = {"role": message["role"], "content": message["content"]}
    if "reasoning" in message:
        result["reasoning_content"] = message["reasoning"]
    for each in message.get("toolCalls", []):
        args = json.loads(each["arguments"]) if isinstance(each["arguments"], str) else each["arguments"]
        result.setdefault("tool_calls", []).append({"type": "function", "function": {"name": each["name"], "arguments": args}})
    return result


@mock.patch("transformers.utils.chat_template_utils.datetime", mock.Mock(now=lambda: DATE))
def play(tokenizer: PreTrainedTokenizerBase, episode: Json, thinking: bool) -> Json:
    episode = episode.get("seen", episode)
    tools = [{"type": "function", "function": tool} for tool in episode.get("tools", [])] or None

    def ids(messages: list[Json], prompt: bool) -> list[int]:
        return tokenizer.apply_chat_template(
            [for_transformers(message) for message in messages],
            tools=tools,
            add_generation_prompt=prompt,
            enable_thinking=thinking,
            return_dict=False,
        )

    def turn_ends(tokens: list[int]) -> list[int]:
        return [i + 1 for i, token in enumerate(tokens) if token == tokenizer.eos_token_id]

    def last_prompt(tokens: list[int], end: int) -> list[int]:
        return tokens[turn_ends(tokens)[end] :]

    history = list(episode["messages"])
    result: Json = {"opening": ids(history, True), "turns": []}
    for step in episode["turns"]:
        header = last_prompt(ids(history, True), -1)
        acted = ids(history + [step["action"]], False)
        written = last_prompt(acted[: turn_ends(acted)[-1]], -2)
        assert written[: len(header)] == header, "the action merges with its prompt"
        history += [step["action"], *step["reply"]]
        reply = last_prompt(ids(history, True), len(turn_ends(acted)) - 1)
        result["turns"].append({"action": written[len(header) :], "reply": reply})
    return result | {"whole": ids(history, True)}


def expected(tokenizer: PreTrainedTokenizerBase, name: str) -> Json:
    episodes, thinking = FORMATS[name]
    return {title: play(tokenizer, episode, thinking) for title, episode in episodes.items()}


def digests(results: Json) -> Json:
    compact = lambda value: json.dumps(value, separators=(",", ":")).encode()
    return {title: hashlib.sha256(compact(result)).hexdigest() for title, result in results.items()}


def save(path: Path, value: Json) -> None:
    """One line a key."""
    lines = [f"{json.dumps(key)}:{json.dumps(item, ensure_ascii=False, separators=(',', ':'))}" for key, item in value.items()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


# Tiny tokenizers

WORDS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|DIGITS| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
CORPUS = [json.dumps(EPISODES, ensure_ascii=False), json.dumps(BOOK, indent=4)]
CORPUS += ["system\n\n", "user\n\n\n  ", "assistant\n", "he", "llo", "hello", "a  \u0085", "x ²", "b \ufeff"] * 30


def byte_level(first: pre_tokenizers.PreTokenizer, use_regex: bool, **bpe: Any) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(**bpe))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([first, pre_tokenizers.ByteLevel(False, use_regex=use_regex)])
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator(CORPUS, trainers.BpeTrainer(vocab_size=480, initial_alphabet=alphabet, show_progress=False))
    return tokenizer


def words(digits: str) -> pre_tokenizers.PreTokenizer:
    return pre_tokenizers.Split(Regex(WORDS.replace("DIGITS", digits)), "isolated")


def sentence_pieces() -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(byte_fallback=True))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    )
    fallback = [f"<0x{byte:02X}>" for byte in range(256)]
    lines = [line for text in CORPUS for line in text.split("\n")]
    tokenizer.train_from_iterator(lines, trainers.BpeTrainer(vocab_size=480, special_tokens=fallback, show_progress=False))
    # The bytes belong in the vocabulary, not among the added tokens.
    return Tokenizer.from_str(json.dumps(json.loads(tokenizer.to_str()) | {"added_tokens": []}))


def make_tiny(name: str, tokenizer: Tokenizer, template: str, special: list[str], markup: list[str], stops: int) -> None:
    """`special` starts with the end of a turn, then the other stop tokens."""
    tokenizer.add_special_tokens(special)
    tokenizer.add_tokens([AddedToken(token, normalized=False) for token in markup])
    config: Json = {"eos_token": special[0], "clean_up_tokenization_spaces": True, "chat_template": template.strip()}
    if "<|begin_of_text|>" in special:
        config["bos_token"] = bos = "<|begin_of_text|>"
        tokenizer.post_processor = processors.TemplateProcessing(f"{bos} $A", special_tokens=[(bos, tokenizer.token_to_id(bos))])
    save(OUT / name / "tokenizer.json", json.loads(tokenizer.to_str()))
    save(OUT / name / "tokenizer_config.json", config)
    save(OUT / name / "generation_config.json", {"eos_token_id": [tokenizer.token_to_id(token) for token in special[:stops]]})
    save(OUT / name / "config.json", {"eos_token_id": tokenizer.token_to_id(special[0])})
    for variant in (key for key in FORMATS if key.rstrip("+") == name):
        save(OUT / name / ("expected-thinking.json" if FORMATS[variant][1] else "expected.json"), expected(load_tiny(name), variant))


def load_tiny(name: str) -> PreTrainedTokenizerBase:
    return PreTrainedTokenizerFast.from_pretrained(OUT / name)


def make_all_tiny() -> None:
    save(OUT / "episodes.json", {title: {k: v for k, v in each.items() if k != "seen"} for title, each in EPISODES.items()})
    chatml = ["<|im_end|>", "<|endoftext|>", "<|im_start|>"]
    tags = ["<tool_call>", "</tool_call>"]
    headers = ["<|eot_id|>", "<|eom_id|>", "<|end_of_text|>", "<|begin_of_text|>", "<|start_header_id|>", "<|end_header_id|>"]

    def composing() -> Tokenizer:
        tokenizer = byte_level(words(r"\p{N}"), False)
        tokenizer.normalizer = normalizers.NFC()
        return tokenizer

    make_tiny("chatml", byte_level(pre_tokenizers.Digits(True), True), CHATML, chatml, [], 1)
    make_tiny("pieces", sentence_pieces(), PIECES, ["</s>", "<s>"], [], 1)
    make_tiny("tagged", composing(), TAGGED.replace("BODY", "{{- m.content }}"), chatml, tags, 2)
    make_tiny("thinking", composing(), THINKING, chatml, tags + ["<tool_response>", "</tool_response>", "<think>", "</think>"], 2)
    make_tiny("bare", byte_level(words(r"\p{N}{1,3}"), False, ignore_merges=True), BARE, headers + ["<|python_tag|>"], [], 3)
    # Granite's tokenizer keeps the matches of its pattern by removing everything else.
    matches = pre_tokenizers.Split(Regex(WORDS.replace("DIGITS", r"\p{N}{1,3}")), "removed", invert=True)
    roles = ["<|end_of_text|>", "<|start_of_role|>", "<|end_of_role|>", "<tools>", "</tools>"]
    make_tiny("roles", byte_level(matches, False), ROLES, roles, tags + ["<tool_response>", "</tool_response>"], 1)


def make_real(data: Path) -> None:
    """Qwen3 has Qwen2.5's vocabulary. The other two templates run on our tiny tokenizers."""

    def config(model: str) -> Json:
        return json.loads((data / "models" / model / "tokenizer_config.json").read_text(encoding="utf-8"))

    qwen2, qwen3 = (AutoTokenizer.from_pretrained(data / "models" / "Qwen2.5-0.5B-Instruct") for _ in range(2))
    qwen3.add_tokens([AddedToken(**token) for token in config("Qwen3-0.6B")["added_tokens_decoder"].values()])
    qwen3.chat_template = config("Qwen3-0.6B")["chat_template"]
    llama, smollm2 = load_tiny("bare"), load_tiny("chatml")
    llama.chat_template = config("Llama-3.2-1B-Instruct")["chat_template"]
    smollm2.chat_template = (data / "models" / "SmolLM2-135M-Instruct" / "chat_template.jinja").read_text(encoding="utf-8")
    cases = {
        "SmolLM2": (smollm2, "chatml"),
        "Llama 3.2": (llama, "bare"),
        "Qwen2.5": (qwen2, "tagged"),
        "Qwen3": (qwen3, "thinking"),
        "Qwen3, thinking": (qwen3, "thinking+"),
    }
    save(OUT / "real-digests.json", {name: digests(expected(*case)) for name, case in cases.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--smollm2", help="a hub id or a folder")
    parser.add_argument("--granite", help="a hub id or a folder")
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    if options.smollm2:
        # Not AutoTokenizer: its GPT2Tokenizer leaves out the step of tokenizer.json that splits digits.
        save(OUT / "smollm2-expected.json", expected(PreTrainedTokenizerFast.from_pretrained(options.smollm2), "chatml"))
    if options.granite:
        save(OUT / "granite-digests.json", digests(expected(AutoTokenizer.from_pretrained(options.granite), "roles")))
    if options.data:
        make_real(options.data)
    if not any(vars(options).values()):
        make_all_tiny()
