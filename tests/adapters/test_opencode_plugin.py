"""The installed plugin under Node, with a stand-in for the hook process where a fault is wanted."""

import json
import re
import shutil
import sys

import pytest

from cued.install.layouts.opencode import installation
from cued.install.plan import Target

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")

PRELUDE = """
import { Cued } from "./cued.mjs"
const prompts = []
const session = { get: async ({ path }) => ({ data: path }), promptAsync: async ({ body }) => prompts.push(body) }
const client = { session }
const hooks = await Cued({ client, directory: process.cwd() })
const input = { sessionID: "s", tool: "bash", callID: "c", args: { command: "ls" } }
const message = () => ({ message: { id: "m", agent: "plan" }, parts: [{ id: "prt_1", type: "text", text: "Hi" }] })
const announce = (type) => hooks.event({ event: { type, properties: { sessionID: "s" } } })
const show = (value) => console.log(JSON.stringify(value))
"""


def play(project, command, script):
    plugin = installation(Target(project.workspace)).hooks[0].add("")
    plugin = re.sub(r'"command": \[.*?\]', lambda _: f'"command": {json.dumps(command)}', plugin, count=1)
    project.write(
        "cued.mjs", plugin.replace("TIMEOUT_MS = 5000", "TIMEOUT_MS = 300") if "sleep" in command[-1] else plugin
    )
    return json.loads(project.run("node", project.write("play.mjs", PRELUDE + script)).stdout)


def python(code):
    return [sys.executable, "-I", "-S", "-c", code]


def answering(**by_hook):
    return python(
        f"import json, sys; print(json.dumps({by_hook!r}.get(json.load(sys.stdin)['hook'].split('.')[-1], {{}})))"
    )


@pytest.mark.parametrize(
    "command",
    [
        ["./no-such-python"],
        python('print(\'{"deny": "No", "context": "x"}\'); raise SystemExit(2)'),
        python("print('no JSON')"),
        python("print('null')"),
        python("import time; time.sleep(600)"),
    ],
    ids=["missing", "fails", "junk", "null", "hangs"],
)
def test_a_broken_hook_changes_nothing_and_throws_nothing(project, command):
    script = """
    const sent = message(), result = { output: "x".repeat(1e6) }
    await hooks["chat.message"](input, sent)
    await hooks["tool.execute.before"](input, { args: {} })
    await hooks["tool.execute.after"](input, result)
    await announce("session.idle")
    await hooks.dispose()
    show([sent.parts.length, result.output.length, prompts])
    """
    assert play(project, command, script) == [1, 1_000_000, []]


def test_arguments_of_another_shape_throw_nothing(project):
    script = """
    for (const hook of Object.values(hooks)) for (const odd of [undefined, null, {}, 1]) await hook(odd, odd)
    show(await Cued())
    """
    assert play(project, answering(), script) == {}


def test_text_after_a_compaction_is_in_the_system_prompt_until_a_result_stores_it(project):
    script = """
    async function system(output = { system: ["Base"] }) {
      await hooks["experimental.chat.system.transform"](input, output)
      return output.system
    }
    await announce("session.compacted")
    const first = await system(), result = { output: "ok" }
    await hooks["tool.execute.after"](input, result)
    show([first, result.output, await system()])
    """
    assert play(project, answering(compacted={"context": "Brief"}), script) == [
        ["Base\n\nBrief"],
        "ok\n\nBrief",
        ["Base"],
    ]


def test_a_question_is_put_once_to_the_agent_that_had_the_turn(project):
    script = """
    await hooks["chat.message"](input, message())
    await announce("session.idle")
    await announce("session.idle")
    await hooks.dispose()
    show(prompts)
    """
    question = {"agent": "plan", "parts": [{"type": "text", "text": "Learned?", "synthetic": True}]}
    assert play(project, answering(idle={"ask": "Learned?"}), script) == [question]
