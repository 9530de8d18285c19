"""Reading explore.html as its reader would: in Chromium, with a mouse."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
_LINES = """rows => rows.map(row => [...row.children].map(cell =>
    [...cell.querySelectorAll(".chip")].map(chip => chip.textContent).find(Boolean)
    ?? cell.textContent))"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


class Reader:
    """A tab, which is slow to make.

    Attributes:
        complaints: Errors, warnings, dialogs, and requests for anything but the file.
        view: The tab, or the frame in it that holds the page.
    """

    def __init__(self, browser):
        self.tab = tab = browser.new_page(viewport={"width": 1250, "height": 1200})
        self.complaints = complaints = []
        tab.set_default_timeout(120_000)
        tab.on("console", lambda m: m.type in ("error", "warning") and complaints.append(m.text))
        tab.on("pageerror", lambda error: complaints.append(error.stack))
        tab.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        tab.on("request", lambda r: r.url.startswith(self._own) or complaints.append(r.url))

    def open(self, file, framed=False):
        self._own = file.as_uri(), "data:", "blob:"
        self.tab.goto(file.as_uri())
        self.view = self.tab.frame_locator("iframe") if framed else self.tab
        self.view.locator("#detail .main-svg").first.wait_for(state="attached")

    def text(self, selector):
        return self.view.locator(selector).text_content()

    def labels(self, figure):
        return self.view.locator(f"#{figure} svg text").all_text_contents()

    def listed(self, selector="#readout"):
        """Each line's name and value. A state is named by its number."""
        lines = self.view.locator(f"{selector} tr").evaluate_all(_LINES)
        return {name: value[0] if value else None for name, *value in lines}

    def panel(self, figure, number):
        """The marks of a figure's panel, which count from 1."""
        return self.view.locator(f"#{figure} .subplot.xy{number if number > 1 else ''} .point")

    def centre(self, mark):
        box = mark.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def hover(self, mark):
        self.tab.mouse.move(*self.centre(mark))

    def click(self, mark):
        self.tab.mouse.click(*self.centre(mark))

    def click_session(self, position):
        """On its mark in the overview's top panel."""
        self.click(self.panel("overview", 1).nth(position))

    def click_state(self, number):
        self.view.locator(f"#states button[value='{number}']").click()

    def drag(self, start, stop):
        self.tab.mouse.move(*start)
        self.tab.mouse.down()
        self.tab.mouse.move(*stop, steps=2)
        self.tab.mouse.up()


def numbers(text):
    """Those of a value, and of its interval."""
    return [float(word.strip("[],%")) for word in text.replace("−", "-").split()]
