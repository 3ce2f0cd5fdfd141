"""Each client's plan, its final answer, and a subagent's task and report, as hooks and transcripts give them."""

import pytest

from cued.clients import NAMES, load
from tests.clients.drivers import driver_for
from tests.clients.script import Aloud, Plan, Read, Say, Subagent

pytestmark = pytest.mark.client

TASK, REPORT, ANSWER = "Survey the module.", "It retries three times.", "The limit is three."


@pytest.mark.parametrize("name", NAMES)
def test_hooks_and_transcripts_agree(project, name):
    project.write("retry.py", "ATTEMPTS = 3\n")
    project.commit()
    driver = driver_for(name, project)
    heard = driver.install_listener()

    driver.run(
        "Look around",
        Plan(done="Read it", doing="Explain it"),
        Subagent(TASK, (Read("retry.py"), Say(REPORT))),
        Aloud("One moment.", Read("retry.py")),
        Say(ANSWER),
    )

    harness = load(name)
    stored = [event for path in harness.find_transcripts(str(project.root)) for event in harness.read_transcript(path)]
    for events in (heard(), stored):
        calls = [event.call for event in events if event.call]
        steps = [step for event in events if event.kind == "post-tool" for step in event.call.plan]
        texts = {step.id: step.text for step in steps if step.id and step.text}
        plan = {step.text or texts[step.id]: step.status for step in steps}
        assert plan == {"Read it": "done", "Explain it": "doing"}
        assert TASK in [call.query for call in calls if call.action == "delegate"]
        reports = [call.output for call in calls if call.action == "delegate"]
        assert REPORT in reports + [event.text for event in events if event.kind == "subagent-stop"]
        assert [event.text for event in events if event.kind == "stop"] == [ANSWER]
        assert [event.text for event in events if event.typed] == ["Look around"]
