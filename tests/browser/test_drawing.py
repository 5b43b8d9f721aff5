import numpy as np
import pytest
from playwright.sync_api import expect

from bayes_boundary.plotting.palette import styles
from tests.browser.playground import TWO_BLOBS_ERROR, centre, named


def pixels(path):
    return np.array([point.split() for point in path.removeprefix("M").split("L")], dtype=float)


@pytest.mark.parametrize(("origin", "units"), [((0, 0), (1e-6, 1e6)), ((1e9, -1e9), (1, 1))])
def test_any_units_and_origin_draw_and_drag(blank, server, origin, units):
    def blob(x):
        mean = np.add(origin, np.multiply(units, [x, 0]))
        return {"means": [mean.tolist()], "covariances": [np.diag(np.square(units)).tolist()]}

    app = blank.open({"classes": [blob(-1), blob(1)]})
    expect(app.error).to_have_text(TWO_BLOBS_ERROR)
    assert pixels(app.boundary())[:, 0] == pytest.approx(
        app.page.locator("#plot").bounding_box()["width"] / 2, abs=0.5
    )
    assert min(app.page.locator("ellipse").first.bounding_box()[side] for side in ("width", "height")) > 100
    assert len(set(app.page.locator("#axes text").all_text_contents())) >= 8
    start = centre(app.button("Mean 0 of 0"))
    app.drag("Mean 0 of 0", by=(-41, 23))
    assert centre(app.button("Mean 0 of 0")) - start == pytest.approx([-41, 23], abs=1)
    app.expect_error_of_model(server)


def test_names_are_text(blank):
    names = ["<img src=x onerror=alert(1)>", "</span><b>&amp;", "__proto__", '[1,  2] "x"']
    app = blank.open(named(*names))
    assert app.page.locator("#classes .name").all_text_contents() == names
    assert [one["name"] for one in app.model()["classes"]] == names
    expect(app.page.locator("main img, main b")).to_have_count(0)


def test_classes_differ_and_have_the_colours_of_the_downloaded_picture(blank):
    names = ["first", "Red", "blue", "red", *"abcdef"]
    swatches = blank.open(named(*names)).page.locator("#classes path").all()
    colours = [swatch.get_attribute("fill").lower() for swatch in swatches]
    assert colours[1:3] == ["#d55e00", "#0072b2"]
    assert colours[:8] == [style.colour for style in styles(names)[:8]]
    assert len(set(colours)) == 10
    assert len({swatch.get_attribute("d") for swatch in swatches[:8]}) == 8


def test_the_page_fits_a_phone(phone):
    app = phone.open(named("long" * 50, "b") | {"costs": [[0, 1], [5, 0]]})
    assert app.page.evaluate("document.documentElement.scrollWidth") == 320
    assert app.page.locator("#plot").bounding_box()["width"] > 240
    expect(app.page.locator("#plot")).to_be_in_viewport(ratio=0.99)
