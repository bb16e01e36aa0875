"""Builds a level's navigation after it has been published, and lists what that finds."""

import json
from collections.abc import Callable, Iterator

import hulken_bake

from . import navigation, state
from .bridge.facts import Fact
from .follow_up import Step


class Routing(Step):
    product = "navigation"

    def __init__(self, summary: Callable[[list[Fact]], str] | None) -> None:
        """`summary` gives the bake's result with further findings. A refused bake has none, since
        the routes are then those of an older level."""
        self._summary = summary
        self._listing = state.get().listing
        self._findings: list[Fact] = []

    def work(self, job: hulken_bake.Bake) -> None:
        found = json.loads(job._find_routes())
        self._findings = found["findings"] if self._summary else []

    def show(self) -> None:
        navigation.reload()
        shown = state.get()
        # A Check in the meantime has listed them already.
        if self._summary and shown.listing == self._listing:
            shown.add_findings(self._findings)
            result = shown.result.replace(self._summary([]), self._summary(self._findings))
            shown.say(result, failed=shown.failed)

    def reports(self) -> Iterator[tuple[str, str]]:
        return map(state.report_of, self._findings)
