"""`cued why`."""

import os
import time
from typing import Annotated

import typer

from cued.cli.common import Json, notes_here, say, say_json
from cued.cli.note_views import describe_cue, describe_cues
from cued.clients import HARNESSES
from cued.features.conclusions.explaining import explain_conclusion, offered_for
from cued.install.presence import client_states
from cued.notes.copies import is_copy
from cued.notes.judged import JudgedNote, judge
from cued.notes.note import CONCLUSION, EVENTS
from cued.notes.store import Store
from cued.recall.candidates import candidates
from cued.recall.explaining import HELD_BACK, Explanation, explain, history
from cued.recall.imported import why_held_back
from cued.recall.matching import Occurrence
from cued.recall.occurrences import tool_occurrences
from cued.recall.prompts import prompt_occurrence
from cued.recall.render import render_note
from cued.recall.situation import Situation
from cued.session.describe import describe
from cued.workspace.activity import Activity
from cued.workspace.config import Config, load_config
from cued.workspace.errors import CuedError
from cued.workspace.events import Event, ToolCall
from cued.workspace.text import one_line, shortened, timestamp


def command(
    note_id: Annotated[str, typer.Argument(metavar="ID", help="By default, every note that would fire.")] = "",
    file: Annotated[str, typer.Option("--file", "--path", metavar="PATH", help="If this file were read.")] = "",
    edit: Annotated[str, typer.Option(metavar="PATH", help="If this file were edited.")] = "",
    shell: Annotated[str, typer.Option("--command", metavar="CMD", help="If this were run. It is not.")] = "",
    prompt: Annotated[str, typer.Option(metavar="TEXT", help="If this were the prompt.")] = "",
    event: Annotated[str, typer.Option(metavar="EVENT", help="At this event, such as session-start.")] = "",
    as_json: Json = False,
) -> None:
    """Explain why a note fires or not. With an id alone, show its cues and what became of it lately.

    Example: `cued why k3v9x2 --command "cd src && sed -n 1,40p retry.py"`
    """
    is_asked = any((file, edit, shell, prompt, event))
    if not note_id and not is_asked:
        raise CuedError("name a note, or give one of --file, --edit, --command, --prompt and --event")
    store = notes_here()
    calls = [ToolCall("read", paths=(file,))] if file else []
    calls += [ToolCall("edit", paths=(edit,))] if edit else []
    calls += [ToolCall("run", command=shell)] if shell else []
    occurrences = _occurrences(store, calls, prompt, event.lower())
    notes = [store.get(note_id)] if note_id else [each.stored for each in candidates(store, occurrences)]
    offered = offered_for(store, load_config(store.workspace), prompt) if prompt and not note_id else {}
    answers = []
    for judged in (judge(store, stored) for stored in notes + store.load(offered)):
        data, text = _answer(store, judged, occurrences if is_asked else None, prompt)
        if note_id:
            answers.append((data, text))
        elif data["fires"]:
            as_sent = offered.get(judged.stored.note.id) or render_note(judged)
            answers.append((data, f"{as_sent}\n  Why: {one_line(str(data['reason']))}."))
    if as_json:
        say_json([data for data, _ in answers])
    elif answers:
        say(("" if note_id else "A new session would get:\n\n") + "\n\n".join(text for _, text in answers))
    else:
        say("No note would fire. To learn why one does not, add its id.")


def _occurrences(store: Store, calls: list[ToolCall], prompt: str, event: str) -> list[Occurrence]:
    if event and event not in EVENTS:
        raise CuedError(f"`{event}` is not an event; use one of {', '.join(EVENTS)}")
    config, now, cwd = load_config(store.workspace), time.time(), os.getcwd()
    occurrences = [prompt_occurrence(store, config, prompt, cwd, now)] if prompt else []
    for call in calls:
        activity = describe(Event("pre-tool", "", "", cwd, now, call=call), store.workspace.root, config)
        occurrences += tool_occurrences(activity, now, failed=event == "failure")
    return [*occurrences, Occurrence(event, now)] if event else occurrences


def _for_each_client(store: Store, config: Config, judged: JudgedNote, found: Explanation) -> Explanation:
    """Whether an imported note goes out depends on what the client has read by itself."""
    workspace = store.workspace
    clients = [each.harness for each in client_states(workspace)] or HARNESSES
    titles: dict[str, list[str]] = {}
    for client in clients:
        situation = Situation(workspace, config, Event("prompt", client.name, "", os.getcwd(), time.time()), Activity())
        titles.setdefault(why_held_back(situation, judged.stored), []).append(client.title)
    held = [f"held back from {', '.join(names)}, since {HELD_BACK[why]}" for why, names in titles.items() if why]
    reason = f"{found.reason}, but it is {'; and '.join(held)}" if held else found.reason
    return found._replace(fires="" in titles, reason=reason)


def _answer(
    store: Store, judged: JudgedNote, occurrences: list[Occurrence] | None, prompt: str
) -> tuple[dict[str, object], str]:
    note = judged.stored.note
    data: dict[str, object] = {"id": note.id, "text": note.text, "state": judged.state}
    lines = [f"{note.id} ({judged.state}): {shortened(note.text, 80)}"]
    if occurrences is None:
        cues = describe_cues(note)
        lines += [f"  fires on {one_line(cue)}" for cue in cues]
        data["cues"] = [{"cue": cue} for cue in cues]
    else:
        config = load_config(store.workspace)
        if note.kind == CONCLUSION:
            found = explain_conclusion(store, config, judged, prompt)
        else:
            found = explain(store, config, judged, occurrences, prompt)
        if found.fires and is_copy(judged.stored):
            found = _for_each_client(store, config, judged, found)
        lines.append(f"  It would {'' if found.fires else 'not '}fire: {one_line(found.reason)}.")
        lines += [
            f"  {one_line(f'{describe_cue(r.cue)}: {r.reason}')}"
            for r in found.cues
            if not any(each.holds for each in found.cues)
        ]
        results = [{"cue": describe_cue(r.cue), "holds": r.holds, "reason": r.reason} for r in found.cues]
        data |= {"fires": found.fires, "reason": found.reason, "cues": results}
    past = history(store.workspace, note.id)
    data["history"] = [{"time": timestamp(entry.time), "client": entry.client, **d._asdict()} for entry, d in past]
    for entry, each in past:
        fate = f"held back, since {HELD_BACK.get(each.suppressed, each.suppressed)}" if each.suppressed else "delivered"
        lines.append(f"  {timestamp(entry.time)} {entry.client}: {fate} ({one_line(each.reason)})")
    return data, "\n".join(lines if past or occurrences is not None else [*lines, "  It has not fired lately."])
