"""What the service inherits from the machine that it starts on."""

import os
import subprocess
import sys

import pytest

from tests.support.server import COMMAND, environment, running

BOOK = {"preset": "esl-book"}


def without(library, folder):
    """Return variables under which the library cannot be imported."""
    (folder / f"{library}.py").write_text(f"raise ImportError('{library} is broken')")
    return {"PYTHONPATH": os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])}


def test_a_notebooks_settings_change_no_picture(server, tmp_path):
    (tmp_path / "matplotlibrc").write_text("svg.image_inline: False\nfont.size: 30\ntext.usetex: True\n")
    variables = {
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MATPLOTLIBRC": str(tmp_path),
        "PROMETHEUS_MULTIPROC_DIR": str(tmp_path / "absent"),
    }
    with running(variables=variables) as notebook:
        for route in ("plot?format=png", "plot?format=svg"):
            assert notebook.post(route, model=BOOK).content == server.post(route, model=BOOK).content
        assert list(notebook.log.parent.iterdir()) == [notebook.log]


@pytest.mark.parametrize("workers", [1, 2])
def test_workers_that_cannot_import_a_library_exit_with_the_cause(tmp_path, workers):
    variables = environment(port=0, workers=workers) | without("orjson", tmp_path)
    ended = subprocess.run([COMMAND], env=variables, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 3
    assert "orjson is broken" in ended.stderr


def test_without_uvloop_an_answer_does_not_wait_for_an_acknowledgement(tmp_path):
    """The headers and the body are two writes. Nagle's algorithm would hold the second back for 40 ms."""
    variables = without("uvloop", tmp_path)
    (tmp_path / "sitecustomize.py").write_text(
        "import socket, sys\n"
        "send = socket.socket.send\n"
        "def reporting(self, data):\n"
        "    print(self.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY), file=sys.stderr)\n"
        "    return send(self, data)\n"
        "socket.socket.send = reporting\n"
    )
    with running(variables=variables) as plain:
        assert plain.log.read_text().startswith("1\n")


def test_a_worker_starts_without_the_libraries_that_few_routes_need():
    script = "import sys, bayes_boundary.api.app; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"scipy.optimize", "scipy.stats", "scipy.sparse", "matplotlib", "clevercsv"}
