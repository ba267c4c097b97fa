"""Driving the real app in real Chromium."""

import os
import re
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

from playwright.sync_api import expect

from tests.support import DBE

expect.set_options(timeout=40_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_app(port=None, command=(*DBE, "app", "--port"), **environment):
    port = port or free_port()
    process = subprocess.Popen(
        [*command, str(port)], env=os.environ | environment, stdout=subprocess.DEVNULL
    )
    process.url = f"http://localhost:{port}"
    try:
        for _ in range(300):
            with suppress(OSError):
                urllib.request.urlopen(f"{process.url}/_stcore/health", timeout=1)
                break
            time.sleep(0.2)
        yield process
    finally:
        process.kill()
        process.wait()


def settle(page):
    """Waits until the page has finished running its script."""
    page.wait_for_timeout(350)
    expect(page.locator('[data-testid="stApp"]')).to_have_attribute(
        "data-test-script-state", "notRunning"
    )
    expect(page.locator('[data-testid="stSkeleton"]')).to_have_count(0)


def press(page, label):
    page.get_by_role("button", name=label).first.click()
    settle(page)


def go(page, title):
    page.locator('[data-testid="stSidebarNav"]').get_by_role(
        "link", name=re.compile(f"{title}$")
    ).click()
    expect(page.get_by_role("heading", name=title, level=1)).to_be_visible()
    settle(page)


def type_into(page, label, text):
    field = page.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")
    settle(page)


def pick(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def upload(page, *paths):
    page.locator('input[type="file"]').set_input_files([str(path) for path in paths])
    for path in paths:
        expect(
            page.locator('[data-testid="stExpander"], [data-testid="stAlert"]')
            .filter(has_text=path.name)
            .first
        ).to_be_visible()
    settle(page)


def metric(page, label):
    labelled = page.locator(
        '[data-testid="stMetricLabel"]', has_text=re.compile(f"^{re.escape(label)}$")
    )
    return page.locator('[data-testid="stMetric"]', has=labelled).locator(
        '[data-testid="stMetricValue"]'
    )


def load_waiting_files(page):
    go(page, "Load")
    page.get_by_role("button", name=re.compile(r"Load \d+ file")).dblclick()
    expect(page.get_by_text("now holds").or_(page.get_by_text("now has")).first).to_be_visible()
    settle(page)
