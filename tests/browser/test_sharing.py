import json
import os
import subprocess
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from tests.browser.playground import TWO_BLOBS, TWO_BLOBS_ERROR, Playground, named

# People keep links like this one. It must open for ever.
KEPT_LINK = (
    "/#%7B%22classes%22%3A%5B"
    "%7B%22name%22%3A%22%C3%A9%20%2B%25%22%2C%22means%22%3A%5B%5B-1%2C0%5D%5D%2C%22covariances%22%3A1%7D%2C"
    "%7B%22means%22%3A%5B%5B1%2C0%5D%5D%2C%22covariances%22%3A1%7D%5D%7D"
)


def test_a_kept_link_opens_and_is_written_the_same(blank, server):
    app = blank.open(path=KEPT_LINK)
    expect(app.error).to_have_text(TWO_BLOBS_ERROR)
    expect(app.button("Mean 0 of é +%")).to_be_visible()
    assert app.copied("Copy link") == server.url + KEPT_LINK


def test_a_presets_link_stays_short(app):
    app.button("esl").click()
    expect(app.page).to_have_url("/#%7B%22preset%22%3A%22esl%22%7D")


def test_the_address_shares_an_edited_model(app, new_page):
    app.drag("Mean 0 of blue", by=(-50, 30))
    model = app.model()
    app.page.wait_for_url(lambda url: json.loads(unquote(url.partition("#")[2])) == model)
    other = Playground(new_page()).open(path=app.page.url)
    assert other.model() == model
    expect(other.error).to_have_text(app.error.inner_text())


def test_a_link_opens_in_a_page_that_is_already_open(app):
    app.open(named("a", "b", "c"))
    expect(app.means).to_have_count(3)


def test_a_cut_link_is_explained_and_a_preset_recovers(blank):
    blank.page.goto(KEPT_LINK[:19])
    expect(blank.faults).to_contain_text("This is not JSON")
    expect(blank.button("Add class")).to_be_disabled()
    blank.button("esl-book").click()
    expect(blank.error).to_have_text("0.2076")


@pytest.mark.parametrize("plain_http", [False, True])
def test_the_copied_curl_runs(blank, tmp_path, plain_http):
    if plain_http:
        blank.page.add_init_script("delete Navigator.prototype.clipboard")
    names = ["it's $(echo one) `echo two`", 'a "b" \\ !é']
    command = blank.open(named(*names)).copied("Copy as curl")
    environment = {"PATH": os.environ["PATH"]}  # no proxy, and no .curlrc
    done = subprocess.run(
        ["sh", "-c", command], capture_output=True, check=True, cwd=tmp_path, env=environment
    )
    answer = json.loads(done.stdout)
    assert answer["classes"] == names
    assert len(answer["lines"]) == 1


@pytest.mark.parametrize(("kind", "mark"), [("png", b"\x89PNG"), ("svg", b"<svg")])
def test_the_picture_downloads(app, kind, mark):
    app.page.get_by_label("Format of the picture").select_option(kind)
    with app.page.expect_download() as download:
        app.button("Download picture").click()
    assert download.value.suggested_filename == f"bayes-boundary.{kind}"
    assert mark in download.value.path().read_bytes()[:500]


def test_the_page_works_behind_a_path_prefix(blank, server):
    outside = []

    def proxy(route):
        if "/prefix/" not in route.request.url:
            outside.append(route.request.url)
        route.continue_(url=route.request.url.replace("/prefix/", "/"))

    blank.page.route("**/*", proxy)
    app = blank.open(TWO_BLOBS, path="/prefix/")
    expect(app.error).to_have_text(TWO_BLOBS_ERROR)
    assert f"{server.url}/prefix/v1/boundary" in app.copied("Copy as curl")
    assert not outside
