import asyncio
import json
import re

from mcp import ClientSession, StdioServerParameters, stdio_client

from cued.notes.note import Cue
from cued.session import journal
from cued.workspace.text import count_tokens
from tests.conclusions import support as conclusions
from tests.support.project import CUED
from tests.support.shop import BACKOFF, CLAIM, save


def with_server(project, conversation):
    """The SDK's own client, against `cued mcp`."""

    async def run():
        server = StdioServerParameters(command=str(CUED), args=["mcp", "--path", str(project.root)], env=project.env)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()

            async def call(tool, **arguments):
                result = await session.call_tool(tool, arguments)
                return "ERROR " * result.is_error + result.content[0].text

            return await conversation(session, call)

    return asyncio.run(run())


def test_the_schemas_stay_small(shop):
    async def conversation(session, call):
        return (await session.list_tools()).tools

    tools = with_server(shop, conversation)
    sent = json.dumps([{"name": t.name, "description": t.description, "input_schema": t.input_schema} for t in tools])
    assert " ".join(tool.name for tool in tools) == "recall remember note resume task guard search locate trace"
    assert count_tokens(sent) < 1200


def test_every_tool_does_its_job_and_is_counted(shop):
    save(shop, "Never push", cues=(Cue(command="git push"),), guard="block")
    shop.write("src/pay.py", "from src.retry import backoff\n\n\ndef charge():\n    return backoff(1)\n")

    async def conversation(session, call):
        [note] = re.findall(r"Saved (\w+)", await call("remember", text=CLAIM, anchors=[BACKOFF], command="pytest"))
        assert f"[{note} fresh, agent-claimed" in await call("recall", query="gateway")
        assert note in await call("locate", name="backoff")
        assert "charge" in await call("trace", name="backoff")
        assert "src/cart.py" in await call("search", question="total of prices")
        shop.replace("src/retry.py", "2**", "3**")
        assert "CHANGED" in await call("note", id=note, action="show")
        assert "fresh" in await call("note", id=note, action="confirm")
        assert (await call("guard", step="command", target="git push")).startswith("block")
        assert "active" in await call("task", action="start", goal="Slow the retries", validate_with="pytest")
        await call("task", action="finalize", next="Run the suite")
        assert "Run the suite" in await call("resume")
        assert re.match("ERROR .*backoff", await call("remember", text="X", anchors=["src/retry.py::backof"]))
        return note

    assert with_server(shop, conversation) in shop.shell("pytest")
    assert sum(entry.kind == "call" for entry in journal.read_entries(journal.session_file(shop.workspace, ""))) == 11


def test_recall_also_answers_with_a_conclusion_and_its_verdict(project):
    project.write("shop/retry.py", conclusions.RETRY)
    conclusions.investigate(project)
    project.replace("shop/retry.py", "MAX_ATTEMPTS = 3", "MAX_ATTEMPTS = 5")
    answer = with_server(project, lambda session, call: call("recall", query=conclusions.SIMILAR))
    assert re.search(r"CHANGED.*It gives up after 3 attempts", answer, re.DOTALL)


def test_in_a_repository_that_has_opted_out_nothing_is_told_or_saved(shop):
    save(shop, CLAIM)
    shop.cued("init", "--user", "--no-model", "--harness", "codex")
    shop.cued("uninstall")

    async def conversation(session, call):
        return {await call("recall", query="gateway"), await call("remember", text="Staging has no gateway.")}

    assert with_server(shop, conversation) == {"The user has turned cued off in this repository."}
    assert [note["text"] for note in shop.json("list")] == [CLAIM]
