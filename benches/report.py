"""What a report costs to write, to send and to open."""

import shutil
from functools import partial
from pathlib import Path

from selenium import webdriver

import graphs
from harness import Setup, head, ours, row, timed

DRAWN = """
const wait = () => document.querySelector("#axes rect") ? arguments[0]() : setTimeout(wait);
wait()"""
FLAGS = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]


def show(browser: webdriver.Chrome, path: Path) -> None:
    browser.get(path.resolve().as_uri())
    browser.execute_async_script(DRAWN)


def report(setup: Setup) -> None:
    """The command with no options and with `--report`, and Chromium until the map is drawn."""
    path = setup.work / "report.html"
    head("graph", "points", "command s", "with report s", "MB", "opens in s")
    options, service = (
        webdriver.ChromeOptions(),
        webdriver.ChromeService(shutil.which("chromedriver")),
    )
    options.arguments.extend(FLAGS)
    with webdriver.Chrome(options, service) as browser:
        for name in setup.chosen(["knn-1m", "heavy-tailed-2m", "knn-2m", "knn-20m"]):
            text = graphs.prepare(name, setup.work, setup.data)[1]
            plain = ours(setup, "cluster", text, repeats=2)
            reported = ours(setup, "cluster", text, "--report", path, repeats=2)
            browser.get("about:blank")
            seconds = timed(partial(show, browser, path))[1]
            megabytes = path.stat().st_size / 1e6
            row(name, f"{plain['points']:,}", plain["wall"], reported["wall"], megabytes, seconds)
