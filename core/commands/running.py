"""Runs an action as a recorded run, and reports how it went."""

from collections.abc import Callable

from core.actions import Actions
from core.commands.terminal import asking_if_stopped, say, showing_progress
from core.directory.store.warehouse import Warehouse
from core.problems import Confirmed
from core.runs import Journal, Run
from core.workspace import Workspace

TRIGGER = "command line"


def perform(
    kind: str, name: str, to: str | None, yes: bool, action: Callable[[Actions], None]
) -> None:
    workspace = Workspace.default()
    warehouse = Warehouse.of(workspace, to)

    def attempt(confirmed: Confirmed) -> None:
        journal = Journal(workspace, Run(kind, name, TRIGGER))
        with journal.recording(), showing_progress(journal):
            action(Actions(journal, warehouse, confirmed))
        say(journal.run.message, f"Run {journal.run.id} took {journal.run.seconds:.1f} s.")

    asking_if_stopped(attempt, yes)
