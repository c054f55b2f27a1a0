"""What a report costs to write, to send and to open."""

import shutil
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import graphs
from harness import Setup, head, ours, row, timed

DRAWN = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


def show(page: Page, path: Path) -> None:
    page.goto(path.resolve().as_uri())
    page.wait_for_selector("tr.part")
    page.evaluate(DRAWN)


def report(setup: Setup) -> None:
    """The command with no options and with `--report`, and Chromium until the map is drawn."""
    path = setup.work / "report.html"
    head("graph", "points", "command s", "with report s", "MB", "opens in s")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        for name in setup.chosen(["knn-1m", "heavy-tailed-2m", "knn-2m", "knn-20m"]):
            text = graphs.prepare(name, setup.work, setup.data)[1]
            plain = ours(setup, "cluster", text, repeats=2)
            reported = ours(setup, "cluster", text, "--report", path, repeats=2)
            with browser.new_page() as page:
                seconds = timed(partial(show, page, path))[1]
            megabytes = path.stat().st_size / 1e6
            row(name, f"{plain['points']:,}", plain["wall"], reported["wall"], megabytes, seconds)
