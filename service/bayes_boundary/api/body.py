"""A request's body: from the socket to JSON values, within the limits."""

import asyncio
import io
import json
from collections.abc import Callable
from typing import Any

import jiter
from starlette.requests import Request

from ..schemas.fields import over_limit
from ..settings import PREFIX, Limits
from .problems import RefusalError


async def receive(request: Request, limits: Limits, on_size: Callable[[int], None]) -> bytes:
    """Return the whole body. `on_size` hears how much of it has arrived, and may refuse that."""
    coding = request.headers.get("content-encoding", "").lower()
    if coding not in ("", "identity"):
        detail = f"The service does not read the Content-Encoding {coding[:40]!r}. Send the body as it is."
        raise RefusalError(415, detail, headers={"Accept-Encoding": "identity"})
    _require_size(int(request.headers.get("content-length", 0)), limits)
    body = io.BytesIO()
    on_size(0)
    try:
        async with asyncio.timeout(limits.transfer_seconds):
            async for piece in request.stream():
                body.write(piece)
                _require_size(body.tell(), limits)
                on_size(body.tell())
    except TimeoutError:
        detail = f"The body took over {limits.transfer_seconds:g} s to arrive ({PREFIX}TRANSFER_SECONDS)."
        raise RefusalError(408, detail, headers={"Connection": "close"}) from None
    return body.getvalue()


def _require_size(size: int, limits: Limits) -> None:
    if size > limits.max_body_bytes:
        raise RefusalError(413, over_limit(limits, "max_body_bytes", f"This takes {size:,} or more"))


def parse(body: bytes, limits: Limits) -> Any:
    """Return the JSON value, from any Unicode encoding. NaN and Infinity pass, for validation to point at."""
    # A value takes far more memory as an object than as text, so they are counted first.
    if (
        len(body) > limits.max_body_values
        and (values := sum(map(body.count, b",[{"))) > limits.max_body_values
    ):
        raise RefusalError(413, over_limit(limits, "max_body_values", f"This takes {values:,}"))
    try:
        return jiter.from_json(_as_utf8(body), catch_duplicate_keys=True)
    except UnicodeError as error:
        raise RefusalError(400, f"The body is not Unicode text ({error}). Save it as UTF-8.") from None
    except ValueError as error:
        raise RefusalError(400, f"The body is not valid JSON: {str(error)[-300:]}.") from None


def _as_utf8(body: bytes) -> bytes:
    recoded = body.decode(json.detect_encoding(body)).encode()
    return body if recoded == body else recoded  # A large body is then not held twice while it is parsed.
