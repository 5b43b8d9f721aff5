"""Copied curl commands, and downloaded pictures."""

import json
import os
import subprocess
from itertools import cycle, islice
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from bayes_boundary.plotting.palette import COLOURS, MAIN_COLOURS, MARKERS, styles
from tests.browser.playground import named

MOST_ARGUMENT_BYTES = 128 << 10  # on Linux


def run(command, folder):
    """Runs a command as if it were pasted into a shell with no proxy and no .curlrc."""
    environment = {"PATH": os.environ["PATH"]}
    return subprocess.run(["sh"], input=command, capture_output=True, text=True, cwd=folder, env=environment)


def command_for(app, route):
    app.field("Route to copy as curl").select_option(route)
    return app.copied("Copy as curl")


def download(app, kind):
    app.field("Format of the picture").select_option(kind)
    with app.page.expect_download() as started:
        app.button("Download picture").click()
    assert started.value.suggested_filename == f"bayes-boundary.{kind}"
    return started.value.path()


@pytest.mark.parametrize("plain_http", [False, True])
def test_a_copied_command_keeps_names_as_they_are(blank, tmp_path, plain_http):
    if plain_http:
        blank.page.add_init_script("delete Navigator.prototype.clipboard")
    names = ["it's $(echo one) `echo two`", 'a "b" \\ !é']
    answer = json.loads(run(blank.open(named(*names)).copied("Copy as curl"), tmp_path).stdout)
    assert answer["classes"] == names
    assert len(answer["lines"]) == 1


@pytest.mark.parametrize("dimensions", [2, 4])
def test_every_planar_route_has_a_command_that_runs(blank, server, tmp_path, dimensions):
    app = blank.open({"preset": "twonorm", "dimensions": dimensions})
    app.button("Beat this line").click()
    paths = server.http.get("/openapi.json").json()["paths"]
    for route in {path.removeprefix("/v1/") for path in paths if "post" in paths[path]} - {"thresholds"}:
        done = run(command_for(app, route), tmp_path)
        assert done.returncode == 0, (route, done.stdout, done.stderr)
    assert Image.open(tmp_path / "bayes-boundary.png").verify() is None


@pytest.mark.parametrize(
    "names", [[*map(str, range(len(COLOURS)))], [*reversed(MAIN_COLOURS)], ["a", "gray"], ["a", "abstain"]]
)
def test_the_page_has_the_colours_and_markers_of_a_plot(blank, names):
    request = json.loads(command_for(blank.open(named(*names)), "plot").splitlines()[1])
    assert request["colors"] == [style.colour for style in styles(names)]
    assert request["markers"] == [*islice(cycle(MARKERS), len(names))]


def test_a_command_holds_a_model_too_long_for_an_argument(blank, tmp_path):
    command = command_for(blank.open({"preset": "esl", "n_components": 900}), "samples")
    assert len(command) > MOST_ARGUMENT_BYTES
    assert len(json.loads(run(command, tmp_path).stdout)["points"]) == 200


@pytest.mark.parametrize("route", ["risk", "plot"])
def test_a_refused_command_fails_and_saves_nothing(app, tmp_path, route):
    done = run(command_for(app, route).replace('"prior":0.5', '"prior":-1'), tmp_path)
    assert done.returncode != 0
    assert "422" in done.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("kind", "mark"), [("png", b"\x89PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")])
@pytest.mark.usefixtures("chromium_only")
def test_the_picture_downloads(app, kind, mark):
    assert mark in download(app, kind).read_bytes()[:500]


@pytest.mark.usefixtures("chromium_only")
def test_a_circle_downloads_as_a_circle(laptop):
    classes = [
        {"name": "blue", "means": [[0, 0]], "covariances": 1},
        {"name": "orange", "means": [[0, 0]], "covariances": 4},
    ]
    picture = ElementTree.parse(download(laptop.open({"classes": classes}), "svg"))
    words = picture.find(".//*[@id='boundary']//{*}path").get("d").split()
    width, height = np.ptp(
        np.array([word for word in words if not word.isalpha()], float).reshape(-1, 2), axis=0
    )
    assert width == pytest.approx(height, rel=0.01)


@pytest.mark.usefixtures("chromium_only")
def test_ten_classes_download_in_the_screens_colours_with_their_ellipses(blank):
    app = blank.open(named(*"abcdefghijk"))
    app.button("Remove class a").click()
    picture = ElementTree.parse(download(app, "svg"))
    samples = ElementTree.tostring(picture.find(".//*[@id='samples']"), encoding="unicode")
    assert [colour for colour, _ in app.looks() if colour not in samples] == []
    assert "#0072b2" not in samples  # the removed class's
    assert len(picture.findall(".//*[@id='ellipses']//{*}path")) >= 10
