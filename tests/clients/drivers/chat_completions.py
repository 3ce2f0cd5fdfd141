"""The Chat Completions dialect, which OpenCode and Hermes both speak."""

import json
import uuid

from tests.clients.driver import Driver, strings


class ChatCompletions(Driver):
    summary = "No summary."

    def __init__(self, project):
        super().__init__(project)
        self.asides = []  # the requests for a title or a summary

    def aside(self, path, body):
        """Requests for a title or a summary offer no tools."""
        if not path.endswith("/chat/completions"):
            return "application/json", "{}"
        if body.get("tools"):
            return None
        self.asides.append(self.conversation(body))
        return self.encode(say(self.summary), body)

    def opening(self, body):
        return "\n".join(strings([message for message in body["messages"] if message["role"] == "user"]))

    def conversation(self, body):
        return "\n".join(strings(body["messages"]))

    def encode(self, reply, body):
        message, tokens = reply
        choice = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
        answer = {"id": uuid.uuid4().hex, "model": body["model"], "usage": usage}
        if not body.get("stream"):
            return "application/json", json.dumps(answer | {"choices": [choice | {"message": message}]})
        chunk = json.dumps(answer | {"choices": [choice | {"delta": message}]})
        return "text/event-stream", f"data: {chunk}\n\ndata: [DONE]\n\n"


def say(text):
    return {"role": "assistant", "content": text}, 10


def aloud(text, reply):
    message, tokens = reply
    return message | {"content": text}, tokens


def call(name, arguments, tokens=10):
    function = {"name": name, "arguments": json.dumps(arguments)}
    made = {"index": 0, "id": f"call_{uuid.uuid4().hex[:20]}", "type": "function", "function": function}
    return {"role": "assistant", "tool_calls": [made]}, tokens
