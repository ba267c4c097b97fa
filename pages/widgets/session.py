"""Who is looking, and at which workspace and warehouse."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

import streamlit as st

from core.access import Person, Role, is_shared, local_person, signed_in_person
from core.directory.store.warehouse import Warehouse
from core.drafts import Drafts
from core.workbench import Workbench
from core.workspace import Workspace

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def person() -> Person:
    if not is_shared():
        return local_person()
    return (
        signed_in_person(st.user.to_dict())
        if st.user.get("is_logged_in")
        else Person("", "", Role.NONE)
    )


def loader() -> Person:
    """Called by everything that changes something, whatever the page has already checked."""
    current = person()
    current.require(Role.LOADER)
    return current


def warehouse() -> Warehouse:
    person().require(Role.VIEWER)
    return Warehouse.of(Workspace.default())


def drafts() -> Drafts:
    return Drafts(Workspace.default(), loader().id)


def workbench() -> Workbench:
    return Workbench(drafts(), warehouse())


def ask(
    question: Callable[Concatenate[Warehouse, Arguments], Answer],
    *arguments: Arguments.args,
    **named: Arguments.kwargs,
) -> Answer:
    """The warehouse's answer, remembered for everyone until the warehouse changes."""
    asked = warehouse()
    key = repr(
        (
            asked.database.address,
            asked.revision(),
            question.__module__,
            question.__qualname__,
            arguments,
            named,
        )
    )
    answer: Answer = _remembered(key, lambda: question(asked, *arguments, **named))
    return answer


@st.cache_resource(max_entries=200, ttl="1h", show_spinner=False)
def _remembered(key: str, _work: Callable[[], Any]) -> Any:
    return _work()
