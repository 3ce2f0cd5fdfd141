"""`cued why`."""

import os
import time
from typing import Annotated

import typer

from cued.cli.common import Json, notes_here, say, say_json
from cued.cli.note_views import describe_cue, describe_cues
from cued.features.conclusions.explaining import explain_conclusion, offered_for
from cued.notes.note import CONCLUSION, EVENTS
from cued.notes.standing import Standing, judge
from cued.notes.store import Store
from cued.recall.candidates import candidates
from cued.recall.explaining import HELD_BACK, explain, history
from cued.recall.matching import Moment
from cued.recall.moments import tool_moments
from cued.recall.prompts import prompt_moment
from cued.session.describe import describe
from cued.workspace.config import load_config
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
    moments = _moments(store, calls, prompt, event.lower())
    notes = [store.get(note_id)] if note_id else [each.stored for each in candidates(store, moments)]
    if prompt and not note_id:
        notes += store.load(offered_for(store, load_config(store.workspace), prompt))
    answers = [_answer(store, judge(store, stored), moments if is_asked else None, prompt) for stored in notes]
    if as_json:
        say_json([data for data, _ in answers])
    else:
        say("\n\n".join(text for _, text in answers) or "No note would fire. `cued why ID …` says why not.")


def _moments(store: Store, calls: list[ToolCall], prompt: str, event: str) -> list[Moment]:
    if event and event not in EVENTS:
        raise CuedError(f"`{event}` is not an event; use one of {', '.join(EVENTS)}")
    config, now, cwd = load_config(store.workspace), time.time(), os.getcwd()
    moments = [prompt_moment(store, config, prompt, cwd, now)] if prompt else []
    for call in calls:
        activity = describe(Event("pre-tool", "", "", cwd, now, call=call), store.workspace.root, config)
        moments += tool_moments(activity, now, failed=event == "failure")
    return [*moments, Moment(event, now)] if event else moments


def _answer(
    store: Store, standing: Standing, moments: list[Moment] | None, prompt: str
) -> tuple[dict[str, object], str]:
    note = standing.stored.note
    data: dict[str, object] = {"id": note.id, "text": note.text, "state": standing.state}
    lines = [f"{note.id} ({standing.state}): {shortened(note.text, 80)}"]
    if moments is None:
        cues = describe_cues(note)
        lines += [f"  fires on {one_line(cue)}" for cue in cues]
        data["cues"] = [{"cue": cue} for cue in cues]
    else:
        config = load_config(store.workspace)
        if note.kind == CONCLUSION:
            found = explain_conclusion(store, config, standing, prompt)
        else:
            found = explain(store, config, standing, moments, prompt)
        lines.append(f"  It would {'' if found.fires else 'not '}fire: {one_line(found.reason)}.")
        lines += [
            f"  {'yes' if r.holds else 'no ':<4}{one_line(f'{describe_cue(r.cue)}: {r.reason}')}" for r in found.cues
        ]
        results = [{"cue": describe_cue(r.cue), "holds": r.holds, "reason": r.reason} for r in found.cues]
        data |= {"fires": found.fires, "reason": found.reason, "cues": results}
    past = history(store.workspace, note.id)
    data["history"] = [{"time": timestamp(entry.time), "client": entry.client, **d._asdict()} for entry, d in past]
    for entry, each in past:
        fate = f"held back, since {HELD_BACK.get(each.suppressed, each.suppressed)}" if each.suppressed else "delivered"
        lines.append(f"  {timestamp(entry.time)} {entry.client}: {fate} ({one_line(each.reason)})")
    return data, "\n".join(lines if past or moments is not None else [*lines, "  It has not fired lately."])
