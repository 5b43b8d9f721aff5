import os
import signal

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.operations.probes import SMALL, admitted, answer, eventually, paused, refuses_connections, workers
from tests.support.server import running


@pytest.fixture(scope="module")
def pair():
    with running(workers=2) as server:
        eventually(lambda: len(workers(server)) == 2)
        yield server


def get(server, path):
    """On a new connection, which any running worker may take."""
    return httpx.get(server.url + path, timeout=30, trust_env=False).raise_for_status()


def test_metrics_sum_across_workers(pair):
    for worker, count in zip(workers(pair), (2, 3), strict=True):
        with paused(worker):
            for _ in range(count):
                get(pair, "/v1/limits")

    def counted():
        families = text_string_to_metric_families(get(pair, "/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return {one.name: one.value for one in samples if one.labels["route"] == "/v1/limits"}

    eventually(lambda: counted()["bayes_boundary_request_seconds_count"] == 5)
    assert counted()["bayes_boundary_requests_total"] == 5


def test_a_killed_worker_is_replaced(pair):
    killed, survivor = workers(pair)
    os.kill(killed, signal.SIGKILL)
    eventually(lambda: set(workers(pair)) - {killed, survivor})
    with paused(survivor):
        assert get(pair, "/healthz").json()["status"] == "ok"


@pytest.mark.parametrize(("count", "stop"), [(1, signal.SIGTERM), (2, signal.SIGTERM), (1, signal.SIGINT)])
def test_stopping_refuses_new_requests_and_finishes_those_in_flight(count, stop):
    with running(workers=count) as server, admitted(server, "boundary", len(SMALL)) as caller:
        server.process.send_signal(stop)
        eventually(lambda: refuses_connections(server), seconds=20)
        caller.sendall(SMALL)
        status, boundary = answer(caller)
        assert status == 200
        assert boundary["lines"]
        assert server.process.wait(30) == 0
        assert "Traceback" not in server.log.read_text()
