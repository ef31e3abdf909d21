"""Checks a trace against Chrome's format, and then expressions over it and the report.

usage: check_trace.py TRACE REPORT [EXPRESSION...]
"""

import json
import sys
from pathlib import Path
from typing import Any

Event = dict[str, Any]
HOST = -1

events: list[Event] = json.loads(Path(sys.argv[1]).read_bytes())
slices = [event for event in events if event["ph"] != "M"]


def end(event: Event) -> float:
    return round(float(event["ts"] + event["dur"]), 3)


def of(*categories: str, device: int | None = None) -> list[Event]:
    return [s for s in slices if s["cat"] in categories and device in (None, s["pid"] - 2)]


def check_format() -> None:
    names = [event for event in events if event["ph"] == "M"]
    processes = {name["pid"] for name in names if name["name"] == "process_name"}
    ends = {(name["pid"], name["tid"]): 0.0 for name in names if name["name"] == "thread_name"}
    for event in slices:
        track = event["pid"], event["tid"]
        assert event["ph"] == "X" and event["name"] and event["pid"] in processes, event
        assert event["dur"] >= 0 and event["ts"] >= ends[track], f"overlap at {event}"
        ends[track] = end(event)


check_format()
scope = json.loads(Path(sys.argv[2]).read_bytes()) | {"of": of, "end": end, "HOST": HOST}
for expression in sys.argv[3:]:
    if not eval(expression, scope):
        sys.exit(f"FAIL: expected {expression}")
