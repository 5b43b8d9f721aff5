"""The one path of every POST: bytes, schema, engine, format, bytes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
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
from .admission import Admission, Turn
from .formats import Format, Piece, negotiate
from .problems import refusing

PACKET = 1 << 20  # bytes handed to the socket at a time


@dataclass(frozen=True)
class Reply:
    headers: dict[str, str]
    pieces: list[Piece]

    @property
    def size(self) -> int:
        return sum(map(len, self.pieces))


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
        named = request.query_params.get("format") if scope["query_string"] else None
        chosen = negotiate(self.formats, named, request.headers.get("accept", ""))
        # A large request keeps its place from its first byte in to its last byte out, which bounds memory.
        with admission.ticket() as ticket, suppress(ClientDisconnect):
            content = await body.receive(request, limits, ticket.weigh)
            reply = await ticket.run(partial(self._compute, content, chosen, limits), receive)
            ticket.hold_while_sending(reply.size)
            await _send(send, reply, limits)

    def _compute(self, content: bytes, chosen: Format, limits: Limits, turn: Turn) -> Reply:
        with refusing(limits), spending(Budget(limits.max_proof_cells, limits.max_draws, turn.checkpoint)):
            request = self.request_type.model_validate(body.parse(content, limits), context=limits)
            turn.announce(request.cost())
            answer: Answer = self.endpoint(request)
            answer.require_finite()
            return Reply(
                {"Content-Type": chosen.media_type, "Vary": "Accept", **answer.headers()},
                list(chosen.write(answer)),
            )


async def _send(send: Send, reply: Reply, limits: Limits) -> None:
    headers = [(name.lower().encode(), value.encode()) for name, value in reply.headers.items()]
    await send(
        {
            "type": "http.response.start",
            "status": 200,
            "headers": [*headers, (b"content-length", b"%d" % reply.size)],
        }
    )
    if reply.size <= PACKET:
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
