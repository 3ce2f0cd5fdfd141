"""The language model under test: a small one run in this process, or any OpenAI-compatible endpoint."""

import argparse
import json
import os
import re
import urllib.request
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY_VARIABLE = "EXPERIMENT_API_KEY"
_SECONDS = 300
# The chat templates of small models have no place for tools, so these are described in the form they were tuned on.
_TOOLS = (
    "You have access to the following tools:\n<tools>{tools}</tools>\n"
    'To call one, reply with <tool_call>[{{"name": "NAME", "arguments": {{"ARGUMENT": "VALUE"}}}}]</tool_call>'
)

Message = dict[str, Any]
# Messages and tools in, the assistant's message out, all as the Chat Completions API has them.
Model = Callable[[Sequence[Message], Sequence[Message]], Message]


class Endpoint(NamedTuple):
    url: str
    name: str
    max_tokens: int
    key: str = ""

    def __call__(self, messages: Sequence[Message], tools: Sequence[Message]) -> Message:
        body = {"model": self.name, "messages": messages, "temperature": 0, "max_tokens": self.max_tokens}
        request = urllib.request.Request(
            f"{self.url.rstrip('/')}/chat/completions",
            json.dumps(body | ({"tools": tools} if tools else {})).encode(),
            {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self.key}"} if self.key else {}),
        )
        # A failed request must never be graded as a wrong answer.
        try:
            with urllib.request.urlopen(request, timeout=_SECONDS) as response:
                message = json.load(response)["choices"][0]["message"]
            return message | {"content": message.get("content") or ""}
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise SystemExit(f"{request.full_url} gave no chat completion ({error}); check --endpoint.") from None


class Local:
    """Greedy decoding on one thread, so that a run can be repeated."""

    def __init__(self, name: str, max_tokens: int) -> None:
        try:
            import torch
            from transformers import AutoModelForCausalLM, AutoTokenizer
        except ImportError as error:
            raise SystemExit(
                f"{error.name} is missing; use `uv run --with torch --with transformers`, or name an --endpoint."
            ) from None
        torch.set_num_threads(1)
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.network = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        self.max_tokens = max_tokens

    def __call__(self, messages: Sequence[Message], tools: Sequence[Message]) -> Message:
        return from_plain_text(self.answers([as_plain_turns(messages, tools)])[0])

    def answers(self, conversations: Sequence[Sequence[Message]]) -> list[str]:
        texts = self.tokenizer.apply_chat_template(conversations, add_generation_prompt=True, tokenize=False)
        given = self.tokenizer(texts, return_tensors="pt", padding=True, padding_side="left", add_special_tokens=False)
        output = self.network.generate(**given, max_new_tokens=self.max_tokens, do_sample=False)
        return self.tokenizer.batch_decode(output[:, given["input_ids"].shape[1] :], skip_special_tokens=True)


def ask_together(
    model: Model, conversations: Sequence[Sequence[Message]], tools: Sequence[Message] = ()
) -> list[Message]:
    """A local model answers a batch in little more time than it takes for one conversation."""
    if not isinstance(model, Local) or not conversations:
        return [model(messages, tools) for messages in conversations]
    return [from_plain_text(text) for text in model.answers([as_plain_turns(each, tools) for each in conversations])]


def as_plain_turns(messages: Sequence[Message], tools: Sequence[Message]) -> list[Message]:
    """The first message is the system's."""
    turns = [{"role": each["role"].replace("tool", "user"), "content": each["content"]} for each in messages]
    if tools:
        turns[0]["content"] += "\n\n" + _TOOLS.format(tools=json.dumps(tools))
    return turns


def from_plain_text(text: str) -> Message:
    """Lenient, since a slip in the call's form should not count as a decision not to call."""
    found = re.findall(r'"name":\s*"(\w+)",\s*"arguments":\s*(\{[^{}]*\})', text)
    calls = [
        {"id": f"call-{number}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for number, (name, arguments) in enumerate(found)
    ]
    return {"role": "assistant", "content": text} | ({"tool_calls": calls} if calls else {})


def from_command_line(description: str | None) -> Model:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="its name on the Hugging Face hub, or at the endpoint")
    parser.add_argument("--endpoint", metavar="URL", help=f"such as http://localhost:8080/v1; key: ${KEY_VARIABLE}")
    parser.add_argument("--max-tokens", type=int, default=60, help="of each reply; a reasoning model needs more")
    given = parser.parse_args()
    if given.endpoint is None:
        return Local(given.model, given.max_tokens)
    if not given.endpoint.startswith(("http://", "https://")):
        parser.error("--endpoint must start with http:// or https://")
    return Endpoint(given.endpoint, given.model, given.max_tokens, os.environ.get(KEY_VARIABLE, ""))


def opening(question: str, block: str = "") -> list[Message]:
    return [
        {"role": "system", "content": "You are a coding assistant working in the user's repository."},
        {"role": "user", "content": f"{block}\n\n{question}".strip()},
    ]
