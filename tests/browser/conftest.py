import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.playground import TWO_BLOBS, Playground

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
DEVICES = {
    "desktop": {"viewport": {"width": 1280, "height": 900}},
    "phone": {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True},
}
PATIENCE_MS = 20_000  # only a failing test waits this long


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "These tests need chromium on the PATH."
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=QUIET) as one:
        yield one


@pytest.fixture(scope="session")
def devices(browser, server):
    """Shared between tests, since the page stores nothing and a new context is slow to start."""
    return {name: browser.new_context(base_url=server.url, **device) for name, device in DEVICES.items()}


@pytest.fixture
def refusals():
    """The statuses that a test expects. Chromium logs each refused request as a console error."""
    return set()


@pytest.fixture
def new_page(devices, server, refusals):
    """Opens pages that fail the test on a console error, an exception or a request to another origin."""
    pages, faults = [], []

    def check_message(message):
        status = re.match(r"Failed to load resource: .* status of (\d+)", message.text)
        if message.type == "error" and not (status and int(status[1]) in refusals):
            faults.append(message.text)

    def check_request(request):
        if not request.url.removeprefix("blob:").startswith((f"{server.url}/", "data:")):
            faults.append(f"A request to {request.url}")

    def open_page(device="desktop"):
        pages.append(page := devices[device].new_page())
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", check_message)
        page.on("request", check_request)
        page.on("pageerror", lambda error: faults.append(str(error)))
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def blank(new_page):
    """A playground that has not been opened yet."""
    return Playground(new_page())


@pytest.fixture
def app(blank):
    return blank.open(TWO_BLOBS)


@pytest.fixture
def phone(new_page):
    return Playground(new_page("phone"))
