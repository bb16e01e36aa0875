"""Ends a bake's uploads to the project's shared cache, and says what that has done."""

import hulken_bake

from . import state
from .follow_up import Step


class Uploading(Step):
    def __init__(self) -> None:
        self._news: list[str] = []

    def work(self, job: hulken_bake.Bake) -> None:
        self._news = job._finish_uploads()

    def show(self) -> None:
        if self._news:
            shown = state.get()
            shown.say(". ".join([shown.result, *self._news]), failed=shown.failed)
