import pytest

from tests.support.server import running


@pytest.fixture(scope="session")
def server():
    with running() as started:
        yield started
        assert "Traceback" not in started.log.read_text()
