"""An agent loop with a memory. Run it with `uv run python examples/agent_loop.py`.

The model is scripted, so this needs no account. Put a call to yours in the place of `scripted_model`.
"""

import shlex
import subprocess
import tempfile
from pathlib import Path

from cued import Memory, ToolCall


def scripted_model(messages: list[dict[str, str]]) -> str:
    """Returns a command after `$ `, or else the final answer."""
    return "$ cat retry.py" if messages[-1]["role"] == "user" else "I have read retry.py."


def run_turn(memory: Memory, prompt: str) -> list[dict[str, str]]:
    messages = [{"role": "user", "content": beside(prompt, memory.prefetch(prompt))}]
    while (reply := scripted_model(messages)).startswith("$ "):
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "tool", "content": run_tool(memory, reply.removeprefix("$ "))})
    memory.finish(reply)
    return [*messages, {"role": "assistant", "content": reply}]


def run_tool(memory: Memory, command: str) -> str:
    call = ToolCall("run", command=command)
    before = memory.before_tool(call)
    if before.deny:
        return before.deny
    done = subprocess.run(shlex.split(command), cwd=memory.path, capture_output=True, text=True, check=False)
    output = done.stdout + done.stderr
    return beside(output, before.context, memory.after_tool(call._replace(output=output, exit_code=done.returncode)))


def beside(*parts: str) -> str:
    return "\n\n".join(part.strip() for part in parts if part)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "retry.py").write_text("def backoff(attempt):\n    return 2**attempt\n")
        yesterday = Memory(folder)
        yesterday.remember("Keep answers under five lines.", kind="directive")
        yesterday.remember("The gateway locks a card after three tries.", anchors=["retry.py::backoff"])
        for message in run_turn(Memory(folder), "Look around."):
            print(f"--- {message['role']}\n{message['content']}")
