"""Ways to look at a running server from outside: its processes (on Linux), its log, and bare sockets."""

import http.client
import json
import os
import re
import signal
import socket
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx

from bayes_boundary.api.admission import QUICK_BYTES

SMALL = b'{"model": {"preset": "esl"}}'
LARGE = SMALL.ljust(QUICK_BYTES + 1)  # its size puts it in the heavy lane, though it takes no work


def eventually(condition, seconds=30):
    """The condition's first true value. The time only keeps a failing test from hanging."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "It never happened."
        time.sleep(0.02)
    return value


def workers(server):
    """The process ids of a supervisor's living workers."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(FileNotFoundError, ProcessLookupError):
            child = int(_stat(folder.name)[1]) == server.process.pid
            if child and b"spawn_main" in (folder / "cmdline").read_bytes():
                found.append(int(folder.name))
    return sorted(found)


def cpu_seconds(pid):
    return sum(map(int, _stat(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def memory(pid, field="VmRSS"):
    """Resident bytes, or with VmHWM their peak."""
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def _stat(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


@contextmanager
def paused(pid):
    """Hold a worker still, so that new connections go to the other."""
    os.kill(pid, signal.SIGSTOP)
    try:
        eventually(lambda: _stat(pid)[0] == "T")
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def logged(server, request_id):
    return [json.loads(line) for line in server.log.read_text().splitlines() if f'"{request_id}"' in line]


def connect(server):
    url = httpx.URL(server.url)
    return socket.create_connection((url.host, url.port), timeout=30)


def refuses_connections(server):
    try:
        connect(server).close()
    except ConnectionError:
        return True
    return False


@contextmanager
def admitted(server, route, size, request_id="admitted"):
    """A socket whose request has been let in, and whose body the server now waits for."""
    head = f"POST /v1/{route} HTTP/1.1\r\nHost: test\r\nContent-Length: {size}\r\nX-Request-ID: {request_id}"
    with connect(server) as caller:
        caller.sendall(f"{head}\r\nExpect: 100-continue\r\n\r\n".encode())
        assert caller.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        yield caller


def answer(caller):
    """The status and the JSON that come back on a socket."""
    with closing(http.client.HTTPResponse(caller)) as response:
        response.begin()
        return response.status, json.load(response)
