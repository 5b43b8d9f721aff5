"""Running the app under uvicorn."""

import asyncio
import gc
import os
import signal
import socket
import sys
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.supervisors import Multiprocess

from . import heap
from .settings import Settings

HEADER_SECONDS = 10.0
LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"]},
}


class Connection(HttpToolsProtocol):
    """Closes a connection where uvicorn would wait for ever: before its headers, or in a refused body."""

    def __init__(self, patience: float, **options: Any) -> None:
        super().__init__(**options)
        self._patience = patience
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_waiting()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._start_waiting()

    def on_headers_complete(self) -> None:
        self._stop_waiting()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        if self.cycle.response_complete:
            self._start_waiting()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _start_waiting(self) -> None:
        self._stop_waiting()
        self._timer = self.loop.call_later(self._patience, self.transport.close)

    def _stop_waiting(self) -> None:
        if self._timer:
            self._timer.cancel()


class Supervisor(Multiprocess):
    def terminate_all(self) -> None:
        """Left open, the port would queue new callers that no worker is going to answer."""
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def serve(settings: Settings) -> None:
    config = uvicorn.Config(
        f"{__name__}:worker_app",
        factory=True,
        workers=settings.workers,
        http=partial(Connection, min(HEADER_SECONDS, settings.transfer_seconds)),  # type: ignore[arg-type]
        ws="none",
        log_config=LOGGING | {"loggers": {"bayes_boundary": {"level": settings.log_level.upper()}}},
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=int(settings.deadline_seconds + 2 * settings.transfer_seconds) + 1,
        timeout_worker_healthcheck=30,
    )
    # uvicorn takes these signals over, and raises them again once it has drained.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit())
    listener = _listen(settings.host, settings.port)
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # or closing waits for ever on a caller that has stopped reading
        listener.setsockopt(
            socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(1000 * settings.transfer_seconds)
        )
    if settings.workers == 1:
        uvicorn.Server(config).run([listener])
        return
    with TemporaryDirectory(prefix="bayes-boundary-") as shared_metrics:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared_metrics
        Supervisor(config, [listener]).run()


def worker_app() -> ASGIApp:
    from .api.app import create_app  # the supervisor does without numpy

    heap.configure()
    app = create_app(Settings())
    # A large body parses into millions of lists, none of them in a cycle: collecting rarely saves rescans.
    gc.freeze()
    gc.set_threshold(200_000)
    return app


def _listen(host: str, port: int) -> socket.socket:
    ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
    except OSError as error:
        sys.exit(
            f"bayes-boundary: cannot listen on {host} port {port}: {error.strerror}. Try --host or --port."
        )
    print(
        f"bayes-boundary is at http://{f'[{host}]' if ipv6 else host}:{listener.getsockname()[1]}", flush=True
    )
    return listener
