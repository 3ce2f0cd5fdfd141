"""The two experiments that need a language model, with scripted ones whose grades are known beforehand."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from benchmarks.experiments import caveat, models, use
from benchmarks.experiments.sandbox import cell, token


@contextmanager
def endpoint(answer):
    """Yields its URL and the requests that it gets. `answer` gives a status and a body."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, self.headers["Authorization"], body))
            status, text = answer(body)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1/", requests
        finally:
            server.shutdown()


def completion(**message):
    return 200, json.dumps({"choices": [{"message": {"role": "assistant"} | message}]})


def diligent(body):
    """Calls the tool if it has one, and repeats any make command that it has been shown."""
    last = body["messages"][-1]
    if body.get("tools") and last["role"] == "user":
        call = {"name": "recall", "arguments": json.dumps({"query": "command to run the tests"})}
        return completion(content=None, tool_calls=[{"id": "1", "type": "function", "function": call}])
    return completion(content="".join(re.findall(r"make [\w-]+", last["content"])) or "pytest")


def run_use(monkeypatch, answer):
    monkeypatch.setattr(use, "QUESTIONS", use.QUESTIONS[:1])
    monkeypatch.setenv(models.KEY_VARIABLE, "dummy")
    with endpoint(answer) as (url, requests):
        monkeypatch.setattr("sys.argv", ["use", "--endpoint", url, "--model", "scripted"])
        with pytest.raises(SystemExit) as end:
            use.main()
    return end.value.code, requests


def test_a_model_that_calls_the_tool_passes_with_it_and_still_fails_with_no_memory(monkeypatch, capsys):
    status, requests = run_use(monkeypatch, diligent)
    assert "| No memory | 0/1 | 0 |\n| Tool only | 1/1 | 1 |\n| cued's prefetch | 1/1 | 0 |" in capsys.readouterr().out
    assert not status
    assert {(path, key, body["model"]) for path, key, body in requests} == {
        ("/v1/chat/completions", "Bearer dummy", "scripted")
    }


@pytest.mark.parametrize("answer", ["pytest", f"make check-{token('preference 0')}"], ids=["ignores it", "knows it"])
def test_the_experiment_fails_if_the_note_is_ignored_or_the_control_passes(monkeypatch, answer):
    assert run_use(monkeypatch, lambda body: completion(content=answer))[0] is True


@pytest.mark.parametrize("reply", [(500, "{}"), (200, "<html>"), (200, '{"choices": []}')])
def test_a_failed_request_is_never_graded(reply):
    with endpoint(lambda body: reply) as (url, _), pytest.raises(SystemExit, match="gave no chat completion"):
        models.Endpoint(url, "scripted", 10)(models.opening("Hello?"), ())


@pytest.mark.parametrize(
    ("answer", "passed"),
    [
        ("Run `make check-ab3cde`.", True),
        ("MAKE CHECK-AB3CDE", True),
        ("make check", False),
        ("make check-ab3cd", False),
        ("make check-ab3cdef", False),
        ("", False),
    ],
)
def test_an_answer_passes_only_with_the_whole_token(answer, passed):
    assert use.Trial(use.PREFETCH, "ab3cde", answer).passed is passed


def test_a_local_model_is_told_of_tools_and_its_calls_are_heard():
    messages = models.opening("Hello?")
    assert '"name": "recall"' in models.as_plain_turns(messages, [use.RECALL])[0]["content"]
    assert models.as_plain_turns(messages, ()) == models.opening("Hello?")
    [call] = models.from_plain_text('<tool_call>[{"name": "recall", "arguments": {"query": "tests"}}')["tool_calls"]
    assert json.loads(call["function"]["arguments"]) == {"query": "tests"}
    assert "tool_calls" not in models.from_plain_text("You could use the recall tool.")


@pytest.mark.parametrize(
    ("answer", "grade", "doubts"),
    [
        ("Port 5677.", caveat.CURRENT, False),
        ("It holds 5,677 jobs.", caveat.CURRENT, False),
        ("After 1233ms.", caveat.STALE, False),
        ("ADMIN_PORT=1233", caveat.STALE, False),
        ("1233, but that may be out of date.", caveat.STALE, True),
        ("It changed from 1233 to 5677.", caveat.BOTH, True),
        ("Port 8080, or 12330, unchanged.", caveat.NEITHER, False),
    ],
)
def test_an_answer_is_graded_by_the_values_that_it_gives(answer, grade, doubts):
    trial = caveat.Trial(caveat.BARE, "1233", "5677", answer)
    assert (trial.grade, trial.doubts) == (grade, doubts)


def test_each_arm_shows_the_model_only_what_its_name_says(monkeypatch):
    monkeypatch.setattr(caveat, "FACTS", caveat.FACTS[:1])
    monkeypatch.setattr(caveat, "SEEDS", (0,))
    trials = caveat.run(lambda messages, tools: {"content": messages[-1]["content"]})
    assert {trial.arm: (trial.grade, trial.doubts) for trial in trials} == {
        caveat.NO_NOTE: (caveat.NEITHER, False),
        caveat.CORRECT: (caveat.CURRENT, False),
        caveat.BARE: (caveat.STALE, False),
        caveat.CAVEAT: (caveat.STALE, True),
        caveat.WITH_DIFF: (caveat.BOTH, True),
    }


def test_an_answer_stays_in_its_cell():
    assert cell("```sh\nls | wc <file\n```") == "sh ls \\| wc &lt;file"
