"""The one path of every POST: bytes, schema, engine, format, bytes."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import get_type_hints

from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from ..engine.budget import Budget, spending
from ..schemas.answers import Answer
from ..schemas.requests import ModelRequest
from ..schemas.service import Fault
from ..schemas.uploads.requests import UPLOADS
from ..settings import Limits
from . import body, documentation, forms
from .admission import Admission, Ticket, Turn
from .formats import Format, Piece
from .negotiation import negotiate
from .problems import RefusalError, invalid, pointer, refusing
from .routes.route import Route

PACKET_BYTES = 1 << 20  # Speed only: this much is handed to the socket at a time.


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

    def __init__(self, route: Route, admission: Admission) -> None:
        types = get_type_hints(route.function)
        self.request_type: type[ModelRequest] = types["request"]
        self.formats: tuple[str, ...] = types["return"].formats
        self.admission = admission
        super().__init__(
            route.path,
            route.function,
            methods=["POST"],
            **documentation.operation(route, types["return"], self.request_type in UPLOADS),
        )
        self.app = self._serve

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        self._check_query(request)
        accept = ",".join(request.headers.getlist("accept"))
        chosen = negotiate(self.formats, request.query_params.get("format"), accept)
        with self.admission.ticket() as ticket, suppress(ClientDisconnect):
            reply = await self._answer(request, chosen, ticket)
            ticket.hold(reply.size)  # The body is gone by now, and the answer stays until it has been read.
            await _send(send, reply, self.admission.limits)

    def _check_query(self, request: Request) -> None:
        for name in request.query_params:
            if name in self.request_type.model_fields:
                detail = f'{name!r} belongs in the JSON body, not in the query: {{"{name}": ...}}.'
                raise invalid(Fault(pointer(name), detail))
            if name != "format":
                detail = f"Unknown query parameter {name[:40]!r}. Only format goes in the query."
                raise invalid(Fault("", f"{detail} All else belongs in the JSON body."))

    async def _answer(self, request: Request, chosen: Format, ticket: Ticket) -> Reply:
        content = await body.receive(request, self.admission.limits, ticket.admit_body)
        boundary = forms.boundary_of(request.headers.get("content-type", ""))
        return await ticket.run(partial(self._compute, content, boundary, chosen), request.receive)

    def _compute(self, content: bytes, boundary: bytes | None, chosen: Format, turn: Turn) -> Reply:
        limits = self.admission.limits
        budget = Budget(limits.max_proof_cells, limits.max_draws, turn.checkpoint, limits.max_work)
        with refusing(limits), spending(budget):
            request = self._validate(content, boundary)
            turn.announce(request.cost())
            answer: Answer = self.endpoint(request)
            answer.require_finite()
            headers = chosen.headers(file_stem=self.path.rpartition("/")[2])
            return Reply({**headers, "Vary": "Accept", **answer.headers()}, list(chosen.write(answer)))

    def _validate(self, content: bytes, boundary: bytes | None) -> ModelRequest:
        limits = self.admission.limits
        upload_type = UPLOADS.get(self.request_type)
        if boundary and upload_type:
            return upload_type.model_validate(forms.parse(content, boundary, limits), context=limits)
        try:
            fields = body.parse(content, limits)
        except RefusalError as refusal:
            if upload_type:
                refusal.detail += f" To send points as a CSV or .npy file, upload it: {forms.USAGE}"
            elif boundary:
                refusal.detail += " This route takes no upload. Send the JSON alone, as with curl -d."
            raise
        return self.request_type.model_validate(fields, context=limits)


async def _send(send: Send, reply: Reply, limits: Limits) -> None:
    headers = [(name.lower().encode(), value.encode()) for name, value in reply.headers.items()]
    headers.append((b"content-length", b"%d" % reply.size))
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    if reply.size <= PACKET_BYTES:
        await send({"type": "http.response.body", "body": b"".join(reply.pieces)})
        return
    with suppress(TimeoutError):  # A caller that stops reading loses its connection.
        async with asyncio.timeout(limits.transfer_seconds):
            for piece in reply.pieces:
                for start in range(0, len(piece), PACKET_BYTES):
                    packet = piece[start : start + PACKET_BYTES]
                    await send({"type": "http.response.body", "body": packet, "more_body": True})
            await send({"type": "http.response.body"})
