"""The one path of every POST: bytes, schema, engine, format, bytes."""

import asyncio
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, get_type_hints

from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from ..engine.budget import Budget, spending
from ..schemas.answers import Answer
from ..schemas.requests import ModelRequest
from ..settings import Limits
from . import body, documentation
from .admission import QUICK_BYTES, QUICK_COST, Admission, TooHeavyError
from .formats import Format, Piece, negotiate
from .problems import refusing

PACKET = 1 << 20  # bytes handed to the socket at a time


@dataclass(frozen=True)
class Reply:
    headers: dict[str, str]
    pieces: list[Piece]


class Computation(APIRoute):
    """A route that FastAPI documents from its function's types, but that reads and writes its own bytes.

    FastAPI's handler would parse on the event loop, insist on a Content-Type, and turn arrays into lists.
    """

    def __init__(
        self, path: str, function: Callable[[Any], Answer], example: dict[str, Any], admission: Admission
    ) -> None:
        types = get_type_hints(function)
        self.request_type: type[ModelRequest] = types["request"]
        self.formats: tuple[str, ...] = types["return"].formats
        self.admission = admission
        super().__init__(
            path, function, methods=["POST"], **documentation.operation(function, types["return"], example)
        )
        self.app = self._serve

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, admission, limits = Request(scope, receive), self.admission, self.admission.limits
        chosen = negotiate(
            self.formats, request.query_params.get("format"), request.headers.get("accept", "")
        )
        heavy = False
        # A large request keeps its place from its first byte in to its last byte out, which bounds memory.
        with ExitStack() as held, suppress(ClientDisconnect):

            def go_heavy(needed: bool) -> None:
                nonlocal heavy
                if needed and not heavy:
                    held.enter_context(admission.heavy.place())
                    heavy = True

            content = await body.receive(request, limits, lambda size: go_heavy(size > QUICK_BYTES))
            deadline, work = (
                time.monotonic() + limits.deadline_seconds,
                partial(self._compute, content, chosen, limits),
            )
            if not heavy:
                with suppress(TooHeavyError):
                    return await _send(
                        send, await admission.run_quick(partial(work, QUICK_COST), deadline), limits
                    )
            go_heavy(True)
            await _send(
                send, await admission.run_heavy(partial(work, float("inf")), deadline, receive), limits
            )

    def _compute(
        self, content: bytes, chosen: Format, limits: Limits, most_cost: float, checkpoint: Callable[[], None]
    ) -> Reply:
        with refusing(limits), spending(Budget(limits.max_proof_cells, limits.max_draws, checkpoint)):
            request = self.request_type.model_validate(body.parse(content, limits), context=limits)
            if request.cost() > most_cost:
                raise TooHeavyError
            answer: Answer = self.endpoint(request)
            answer.require_finite()
            return Reply(
                {"Content-Type": chosen.media_type, "Vary": "Accept", **answer.headers()},
                list(chosen.write(answer)),
            )


async def _send(send: Send, reply: Reply, limits: Limits) -> None:
    size = sum(map(len, reply.pieces))
    headers = [(name.lower().encode(), value.encode()) for name, value in reply.headers.items()]
    await send(
        {
            "type": "http.response.start",
            "status": 200,
            "headers": [*headers, (b"content-length", b"%d" % size)],
        }
    )
    if size <= PACKET:
        await send({"type": "http.response.body", "body": b"".join(reply.pieces)})
        return
    with suppress(TimeoutError):  # a caller that stops reading loses its connection
        async with asyncio.timeout(limits.transfer_seconds):
            for piece in reply.pieces:
                for start in range(0, len(piece), PACKET):
                    await send(
                        {
                            "type": "http.response.body",
                            "body": piece[start : start + PACKET],
                            "more_body": True,
                        }
                    )
            await send({"type": "http.response.body"})
