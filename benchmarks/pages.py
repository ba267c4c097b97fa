"""Server time of the pages: the script runs as it would for a browser, with no answer cached."""

import os
import time
from collections.abc import Callable
from pathlib import Path

import streamlit as st
from streamlit.testing.v1 import AppTest

from benchmarks import exports
from benchmarks.timing import report
from core.access import local_person
from core.credentials import APP_FOLDER
from core.directory.store.warehouse import Warehouse
from core.drafts import Drafts
from core.storage.file import File
from core.workbench import Workbench
from core.workspace import Workspace


def _page(name: str, **parameters: str) -> None:
    page = AppTest.from_file(str(APP_FOLDER / "pages" / f"{name}.py"), default_timeout=600)
    page.query_params.update(parameters)
    if page.run().exception:
        raise RuntimeError(page.exception[0].message)


def _seconds(work: Callable[[], None]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def time_exploring(workspace: Path, size: str) -> None:
    os.environ["DBE_WORKSPACE"] = str(workspace)
    st.cache_resource.clear()
    # Imports, shapes and the filters' own option lists are paid for once, by the first visitor.
    _page("dashboard", state="Ohio", program="WBE")
    _page("dashboard", program="WBE")
    _page("companies", program="WBE", near="10001")
    interactions = {
        "Dashboard, no filter": lambda: _page("dashboard"),
        "Dashboard, NAICS filter": lambda: _page("dashboard", naics="237"),
        "Dashboard, keyword filter": lambda: _page("dashboard", keyword="highway"),
        "Drill down to a state": lambda: _page("dashboard", state="Texas"),
        "Search by keyword": lambda: _page("companies", keyword="bridge"),
        "Search by keyword and distance": lambda: _page(
            "companies", keyword="bridge", near="Raleigh"
        ),
    }
    for name, interaction in interactions.items():
        report(f"{name}, {size}", _seconds(interaction))


def time_previewing(folder: Path) -> None:
    os.environ["DBE_WORKSPACE"] = str(folder / "preview")
    workspace = Workspace.default()
    workbench = Workbench(Drafts(workspace, local_person().id), Warehouse.of(workspace))

    def upload_and_preview(path: Path) -> None:
        workbench.add([File.at(path)])
        _page("preview", file=path.name)

    def change_mapping() -> None:
        workbench.edit_recipe(
            workbench.drafts.current().files[-1].id, constants={"Status": "Active"}
        )
        _page("map_columns", file="tx_timed.csv")

    for name, count in (("oh_warm_up.csv", 50), ("tx_timed.csv", 10_000)):
        exports.write(
            folder / name, exports.records(name[:2].upper(), count, exports.B2GNOW), exports.B2GNOW
        )
    upload_and_preview(folder / "oh_warm_up.csv")
    _page("map_columns")
    report(
        "A 10,000-record file to its preview",
        _seconds(lambda: upload_and_preview(folder / "tx_timed.csv")),
    )
    report("A mapping change", _seconds(change_mapping))
