import json
import socket
from pathlib import Path

from tests.operations.probes import (
    LARGE,
    SMALL,
    admitted,
    answer,
    connect,
    cpu_seconds,
    eventually,
    logged,
)
from tests.support.server import running

# Many minutes of work. The heavy lane has one thread, so it answers again only once this has stopped.
ENDLESS = json.dumps(
    {"model": {"preset": "esl", "n_components": 50_000}, "n": 1_000_000, "posterior": True}
).encode()


def heavy_lane_answers(server):
    return server.http.post("/v1/model", content=LARGE).status_code == 200


def established(caller):
    """Whether the kernel still holds the server's end of a connection open."""
    ends = [f"0100007F:{port:04X}" for _, port in (caller.getpeername(), caller.getsockname())]
    return " ".join([*ends, "01"]) in Path("/proc/net/tcp").read_text()


def test_a_full_queue_refuses_large_requests_and_serves_small_ones(patient):
    with admitted(patient, "model", len(LARGE)) as first:
        refused = patient.http.post("/v1/grid", json={"model": {"preset": "esl"}, "size": 2000})
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert "BAYES_BOUNDARY_HEAVY_QUEUE" in refused.json()["detail"]
        assert patient.http.post("/v1/boundary", content=SMALL).status_code == 200
        first.sendall(LARGE)
        assert answer(first)[0] == 200
    assert heavy_lane_answers(patient)


def test_the_deadline_stops_the_computation(strict):
    late = strict.http.post("/v1/samples", content=ENDLESS)
    assert late.status_code == 503
    assert "BAYES_BOUNDARY_DEADLINE_SECONDS" in late.json()["detail"]
    eventually(lambda: heavy_lane_answers(strict))


def test_hanging_up_stops_the_computation(patient):
    idle = cpu_seconds(patient.process.pid)
    with admitted(patient, "samples", len(ENDLESS), "leaving") as caller:
        caller.sendall(ENDLESS)
        eventually(lambda: cpu_seconds(patient.process.pid) > idle + 0.4)
    assert eventually(lambda: logged(patient, "leaving"))[0]["status"] == 499
    assert heavy_lane_answers(patient)


def test_a_stalled_upload_times_out(strict):
    with admitted(strict, "model", len(SMALL)) as caller:
        caller.sendall(SMALL[:-1])
        status, problem = answer(caller)
        assert status == 408
        assert "BAYES_BOUNDARY_TRANSFER_SECONDS" in problem["detail"]
        assert caller.recv(1) == b""


def test_a_chunked_body_over_the_limit_is_refused(strict):
    refused = strict.http.post("/v1/model", content=iter([SMALL, *[b" " * 1000] * 300]))
    assert refused.request.headers["transfer-encoding"] == "chunked"
    assert refused.status_code == 413
    assert "BAYES_BOUNDARY_MAX_BODY_BYTES" in refused.json()["detail"]


def test_stalled_headers_lose_their_connection(strict):
    with connect(strict) as caller:
        caller.sendall(b"POST /v1/model HTTP/1.1\r\n")
        assert caller.recv(1) == b""


def test_a_refused_upload_that_stalls_loses_its_connection(strict):
    with connect(strict) as caller:
        caller.sendall(b"POST /v1/model HTTP/1.1\r\nHost: test\r\nContent-Length: 999999\r\n\r\n")
        assert answer(caller)[0] == 413
        caller.sendall(SMALL)
        assert caller.recv(1) == b""


def test_a_caller_that_stops_reading_loses_its_connection():
    body = b'{"model": {"preset": "esl"}, "size": 600}'
    with running(transfer_seconds=0.5) as server, admitted(server, "grid", len(body)) as caller:
        assert established(caller)
        caller.sendall(body)
        assert caller.recv(12, socket.MSG_WAITALL) == b"HTTP/1.1 200"
        eventually(lambda: not established(caller))
