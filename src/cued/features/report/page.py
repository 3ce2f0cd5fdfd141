"""The report as one HTML file that needs nothing else."""

import base64
import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from cued.features.report import wording
from cued.features.report.advice import Advice
from cued.features.report.deliveries import has_caveat, is_note
from cued.features.report.history import KINDS
from cued.features.report.measure import UsageReport
from cued.features.report.tally import share
from cued.notes.note import CONCLUSION
from cued.notes.note import KINDS as WRITTEN_KINDS
from cued.recall.explaining import HELD_BACK
from cued.workspace.redaction import redact
from cued.workspace.text import counted, timestamp

MOST_NOTES = 1000
_MOST_SUBJECTS = 6
# What needs a look comes first. Each state has the tone that it is shown in.
_STATES = {
    "changed": "bad",
    "missing": "bad",
    "suspect": "warn",
    "unchecked": "warn",
    "moved": "good",
    "fresh": "good",
    "unanchored": "plain",
    "other-branch": "plain",
    "revoked": "plain",
    "superseded": "plain",
}


class OpenWork(NamedTuple):
    """An open task or failure."""

    id: str
    status: str
    title: str
    detail: str
    branch: str
    time: float


class RepositoryNow(NamedTuple):
    """What the repository holds now."""

    name: str = ""
    tasks: Sequence[OpenWork] = ()
    failures: Sequence[OpenWork] = ()


def render_page(report: UsageReport, advice: Sequence[Advice], surroundings: RepositoryNow) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cued.features.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number="{:,}".format, percent=wording.percent, counted=counted, timestamp=timestamp, redacted=_redacted
    )
    order = list(_STATES)
    listed = [each for each in report.notes if each.stored.note.kind in (*WRITTEN_KINDS, CONCLUSION)]
    notes = sorted(listed, key=lambda each: each.stored.note.created, reverse=True)
    notes.sort(key=lambda each: (each.stored.note.kind not in WRITTEN_KINDS, order.index(each.state)))
    del notes[MOST_NOTES:]
    states = Counter(each.state for each in notes)
    unit, periods = report.discovery.over_time()
    style, script = (
        (files("cued.features.report") / "templates" / name).read_text("utf-8") for name in ("page.css", "page.js")
    )
    return environment.get_template("page.html").render(
        report=report,
        advice=advice,
        here=surroundings,
        notes_left_out=len(listed) - len(notes),
        total=report.discovery.total,
        files=report.discovery.most_repeated("read", _MOST_SUBJECTS),
        queries=report.discovery.most_repeated("search", _MOST_SUBJECTS),
        unit=unit,
        periods=periods,
        ceiling=max(math.ceil(max((each.tally.rate for each in periods), default=0) * 5), 1) / 5,
        notes=notes,
        shown={each.stored.note.id: each.stored.note for each in notes},
        states={state: states[state] for state in order if states[state]},
        tones=_STATES,
        kinds=KINDS,
        held_back=HELD_BACK,
        wording=wording,
        share=share,
        is_note=is_note,
        has_caveat=has_caveat,
        style=Markup(style),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _redacted(text: str) -> str:
    """For notes, which may have been written by hand."""
    return redact(text).text
