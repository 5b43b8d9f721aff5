"""Answers that are late, and answers that are refusals."""

import pytest
from playwright.sync_api import expect

from tests.browser.playground import TWO_BLOBS, TWO_BLOBS_ERROR, named

# Holds back the next answer from a route, and delivers it even if the page has given up on it.
# release() resolves once the page has dealt with it, and says whether the page had cancelled it.
DELAY_NEXT = """route => {
  const realFetch = fetch;
  window.asked = [];
  window.fetch = (url, options) => {
    asked.push(url.split("/").pop());
    if (window.release || !url.endsWith(route)) return realFetch(url, options);
    const answer = realFetch(url, { ...options, signal: null }).then((response) => response.json());
    return new Promise((deliver) => {
      window.release = async () => {
        deliver({ ok: true, json: () => answer });
        await answer;
        await new Promise(setTimeout);
        return options.signal.aborted;
      };
    });
  };
}"""


def test_a_drag_asks_one_round_at_a_time_and_the_last_wins(app, server):
    app.page.evaluate(DELAY_NEXT, "risk")
    app.hold("Mean 0 of blue", by=(-100, 0), steps=10)
    app.page.mouse.up()
    assert sorted(app.page.evaluate("asked")) == ["boundary", "regions", "risk", "samples"]
    app.page.evaluate("release()")
    app.settle().expect_error_of_model(server)
    assert app.page.evaluate("asked.length") == 8


def test_a_late_answer_about_the_last_model_is_never_shown(app):
    app.page.evaluate(DELAY_NEXT, "risk")
    app.button("Mean 0 of blue").press("ArrowLeft")
    app.button("esl-book").click()
    expect(app.means).to_have_count(20)
    cancelled, shown = app.error.evaluate("async (error) => [await release(), error.textContent]")
    assert cancelled
    assert shown in ("–", "0.2076")
    expect(app.error).to_have_text("0.2076")


@pytest.mark.parametrize(("button", "means"), [("esl-book", 20), ("Add class", 3)])
def test_a_late_model_gives_way_to_what_came_after(app, button, means):
    app.page.evaluate(DELAY_NEXT, "grid")
    app.button("uniform").click()
    app.page.wait_for_function("() => 'release' in window")
    app.button(button).click()
    expect(app.means).to_have_count(means)
    app.page.evaluate("release()")
    assert app.means.count() == means


def test_a_late_window_does_not_arrive_during_a_drag(app):
    app.drag("Mean 0 of blue", by=(-200, 0))
    axes = app.axes()
    app.page.evaluate(DELAY_NEXT, "grid")
    app.button("Refit window").click()
    app.hold("Mean 0 of blue", by=(0, 0))
    app.page.evaluate("release()")
    assert app.axes() == axes


def test_faults_show_with_their_pointers_until_mended(app, refusals):
    refusals.add(422)
    app.paste({"classes": [{"means": [[0, 0]], "covariances": -1}, {"<b>": 1}]})
    expect(app.faults.locator("code")).to_have_text(["/model/classes/0/covariances", "/model/classes/1/<b>"])
    expect(app.faults).to_contain_text("A variance must be above 0.")
    expect(app.source).to_have_attribute("aria-invalid", "true")
    expect(app.error).to_have_text(TWO_BLOBS_ERROR)
    app.paste(TWO_BLOBS)
    expect(app.faults).to_be_empty()


def test_text_that_cannot_be_drawn_is_explained_and_the_picture_stays(app):
    boundary = app.boundary()
    for dimension in (1, 3):
        app.paste({"classes": [{"means": [[x] * dimension], "covariances": 1} for x in (0, 1)]})
        expect(app.faults).to_contain_text(f"2 dimensions, and this one has {dimension}.")
    app.paste("{'preset': 'esl'}")
    expect(app.faults).to_contain_text("This is not JSON")
    assert app.boundary() == boundary


def test_a_refused_edit_clears_the_stale_picture(blank, refusals):
    refusals.add(422)
    model = named("a", "b")
    model["classes"][0] |= {"means": [[0, 0], [0, 1]], "weights": [1, 0]}
    app = blank.open(model)
    app.button("Mean 0 of a").press("Delete")
    expect(app.faults.locator("code")).to_have_text(["/model/classes/0/weights"])
    expect(app.page.locator("#notice")).to_be_visible()
    expect(app.error).to_have_text("–")
    assert app.boundary() == ""


def test_one_failing_route_leaves_the_rest_drawn(blank, refusals):
    refusals.add(429)
    blank.page.route("**/v1/risk", lambda request: request.fulfill(status=429, body="<h1>A proxy</h1>"))
    app = blank.open(TWO_BLOBS)
    expect(app.faults).to_contain_text("status 429")
    assert app.boundary()
    app.page.unroute("**/v1/risk")
    app.button("Refit window").click()
    expect(app.error).to_have_text(TWO_BLOBS_ERROR)
    expect(app.faults).to_be_empty()
