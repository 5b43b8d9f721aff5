"""Running the app under uvicorn."""

import asyncio
import gc
import os
import socket
import sys
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.supervisors import Multiprocess

from .settings import Settings

HEADER_SECONDS = 10.0
LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"]},
}


class Connection(HttpToolsProtocol):
    """uvicorn waits for a request's headers for ever. This closes a connection that stalls before them."""

    _patience: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._patience = self.loop.call_later(HEADER_SECONDS, transport.close)

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._patience.cancel()
        self._patience = self.loop.call_later(HEADER_SECONDS, self.transport.close)

    def on_headers_complete(self) -> None:
        self._patience.cancel()
        super().on_headers_complete()


def serve(settings: Settings) -> None:
    config = uvicorn.Config(
        f"{__name__}:worker_app",
        factory=True,
        workers=settings.workers,
        http=Connection,
        ws="none",
        log_config=LOGGING | {"loggers": {"bayes_boundary": {"level": settings.log_level.upper()}}},
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=int(settings.deadline_seconds + 2 * settings.transfer_seconds) + 1,
        timeout_worker_healthcheck=30,
    )
    listener = _listen(settings.host, settings.port)
    if settings.workers == 1:
        uvicorn.Server(config).run([listener])
        return
    with TemporaryDirectory(prefix="bayes-boundary-") as shared_metrics:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared_metrics
        Multiprocess(config, [listener]).run()


def worker_app() -> ASGIApp:
    from .api.app import create_app  # the supervisor does without numpy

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
