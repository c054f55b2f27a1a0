"""Each test of a page runs in Chromium and in Firefox."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

CHROMIUM_FLAGS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Whether an element is in the window from its top to its bottom, and nothing covers it.
SEEN = """
const box = arguments[0].getBoundingClientRect();
return [box.top + 3, box.bottom - 3].every((y) =>
  arguments[0].contains(document.elementFromPoint(box.left + Math.min(20, box.width / 2), y)));
"""
DRAWN = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"


def chromium(webdriver, program, downloads):
    options = webdriver.ChromeOptions()
    options.enable_bidi = True
    options.arguments.extend(CHROMIUM_FLAGS)
    allowed = {"profile.default_content_setting_values.automatic_downloads": 1}
    options.add_experimental_option("prefs", {"download.default_directory": downloads} | allowed)
    return webdriver.Chrome(options, webdriver.ChromeService(program))


def firefox(webdriver, program, downloads):
    options = webdriver.FirefoxOptions()
    options.enable_bidi = True
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", downloads)
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(program))


class Page:
    """What a reader does and sees."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.faults = driver, downloads, []
        driver.script.add_javascript_error_handler(self.faults.append)
        driver.script.add_console_message_handler(self.faults.append)

    def open(self, width=1300, height=700, address=None):
        self.driver.get("about:blank")
        size = {"width": width, "height": height}
        context = self.driver.current_window_handle
        self.driver.browsing_context.set_viewport(context=context, viewport=size)
        self.driver.get(address or Path("r.html").resolve().as_uri())
        self.wait(lambda: self.all("#table thead"))
        assert self.run("performance.getEntriesByType('resource').length") == 0
        return self

    def wait(self, condition):
        for _ in range(600):
            if found := condition():
                self.driver.execute_async_script(DRAWN)
                return found
            time.sleep(0.05)
        raise TimeoutError(self.faults)

    def run(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "[...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def link(self, scope, words):
        buttons = zip(self.all(f"{scope} button"), self.texts(f"{scope} button"), strict=True)
        return next((button for button, text in buttons if words in text), None)

    def click(self, element):
        element = self.one(element) if isinstance(element, str) else element
        if not self.sees(element):
            self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()
        self.wait(lambda: True)

    def mouse(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.driver, duration=0)

    def find(self, text):
        """Pastes a text into the search, which takes any characters."""
        script = (
            "(arguments[0].value = arguments[1], arguments[0].dispatchEvent(new Event('input')))"
        )
        self.run(script, self.one("#search"), text)

    def sees(self, element):
        element = self.one(element) if isinstance(element, str) else element
        return self.driver.execute_script(SEEN, element)

    def members(self):
        while more := self.link(".inside table", " more"):
            self.click(more)
        return self.texts("tr.member td:first-child bdi")

    def picture(self):
        return self.wait(lambda: True) and self.run("document.querySelector('canvas').toDataURL()")

    def copied(self, scope, words="Copy"):
        from selenium.webdriver import Keys

        self.run("document.querySelector('#notice').hidden = true")
        self.click(self.link(scope, words))
        self.wait(lambda: self.one("#notice").is_displayed())
        field = self.run("document.body.appendChild(document.createElement('textarea'))")
        field.send_keys(Keys.CONTROL, "v")
        return self.wait(lambda: field.get_property("value"))

    def saved(self, scope, words):
        for path in self.downloads.iterdir():
            path.unlink()
        self.click(self.link(scope, words))
        suffix = words.split()[-1].lower()
        return self.wait(
            lambda: [p for p in self.downloads.glob(f"*.{suffix}") if p.stat().st_size]
        )[0]


@pytest.fixture(
    scope="session",
    params=[("chromedriver", chromium), ("geckodriver", firefox)],
    ids=["chromium", "firefox"],
)
def browser(request, tmp_path_factory):
    name, start = request.param
    if not (program := shutil.which(name)):
        pytest.skip(f"needs {name}")
    downloads = tmp_path_factory.mktemp("downloads")
    with start(pytest.importorskip("selenium.webdriver"), program, str(downloads)) as driver:
        yield Page(driver, downloads)


@pytest.fixture
def page(browser, tmp_path, monkeypatch):
    """Its `open` shows `r.html`. No page may fail or complain."""
    monkeypatch.chdir(tmp_path)
    browser.faults.clear()
    yield browser
    assert not browser.faults


@pytest.fixture
def command():
    """Runs `cluster` with a report."""
    program = Path(sys.executable).with_name("sparse-ap")
    return lambda line: subprocess.run(
        [program, "cluster", *line.split(), "--report", "r.html", "-o", "table.tsv"], check=True
    )
