import io
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from PIL import Image

from bayes_boundary.engine.budget import Budget, spending
from tests.plotting.pictures import PAIR, draw, model

LAYERS = ["posterior", "regions", "boundary", "samples", "means"]
FORMATS = pytest.mark.parametrize("format", ["png", "svg"])


@pytest.mark.parametrize("size", [(100, 100), (803, 599), (10_000, 100), (100, 10_000)])
def test_the_size_is_exact(size):
    request = {"width": size[0], "height": size[1], "title": "W" * 200, "axis_labels": ["W" * 200] * 2}
    assert Image.open(io.BytesIO(draw("png", **request))).size == size
    root = ElementTree.fromstring(draw("svg", **request))
    assert (int(root.get("width")), int(root.get("height"))) == size


@pytest.mark.parametrize("dimension", [1, 2])
def test_64_classes_fit_the_smallest_picture(dimension):
    crowd = model(*([index, index % 8][:dimension] for index in range(64)))
    assert Image.open(io.BytesIO(draw("png", model=crowd, width=100, height=100))).size == (100, 100)


@FORMATS
def test_another_process_gives_the_same_bytes(server, format):
    assert server.post(f"plot?format={format}", model=PAIR, layers=LAYERS).content == draw(
        format, layers=LAYERS
    )


def test_pictures_drawn_at_once_do_not_disturb_each_other():
    def nth(index):
        return draw(
            ("png", "svg")[index % 3 == 0], title=f"picture {index}", width=200 + 40 * index, height=300
        )

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(nth, range(6))) == list(map(nth, range(6)))


@FORMATS
def test_a_checkpoint_stops_the_drawing(format):
    def expired():
        raise TimeoutError

    with spending(Budget(checkpoint=expired)), pytest.raises(TimeoutError):
        draw(format, layers=[])
