"""The app: its routes, pages and middleware."""

from pathlib import Path

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.staticfiles import StaticFiles

from .. import __version__
from ..schemas.answers import Health, PresetInfo, PresetsAnswer
from ..schemas.presets import PRESETS
from ..settings import Limits, Settings
from . import documentation, problems
from .admission import Admission
from .computation import Computation
from .observability import Metrics, Observed
from .routes import ROUTES

PLAYGROUND = Path(__file__).parent.parent / "playground"


def create_app(settings: Settings) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="bayes-boundary",
        version=__version__,
        description=documentation.DESCRIPTION,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # `Observed` does that job
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: problems.respond, Exception: problems.respond},
    )
    admission, metrics = Admission(settings), Metrics()
    app.router.routes[:0] = [
        Computation(path, function, example, admission) for path, function, example in ROUTES
    ]
    _add_get_routes(app, settings, metrics)
    generate_spec = app.openapi
    app.openapi = lambda: documentation.add_problem_schemas(generate_spec())  # type: ignore[method-assign]

    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["X-Request-ID"],
            expose_headers=["Retry-After", "Sample-Seed", "X-Request-ID"],
        )
    app.add_middleware(Observed, metrics=metrics)
    return app


def _add_get_routes(app: FastAPI, limits: Limits, metrics: Metrics) -> None:
    @app.get("/v1/presets")
    async def list_presets() -> PresetsAnswer:
        """The ready-made models, with their options."""
        return PresetsAnswer(
            [PresetInfo(name, own.description, own.classes, own.options) for name, own in PRESETS.items()]
        )

    @app.get("/v1/limits")
    async def list_limits() -> Limits:
        """The limits in force, by the names of their settings."""
        return limits

    @app.get("/healthz")
    async def check_health() -> Health:
        """Answers for as long as the worker serves, however busy it is."""
        return Health("ok", __version__)

    @app.get("/metrics", response_class=PlainTextResponse)
    def read_metrics() -> Response:
        """Prometheus metrics, summed over the workers."""
        return Response(metrics.text(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def show_playground() -> FileResponse:
        return FileResponse(PLAYGROUND / "index.html")

    app.mount("/playground", StaticFiles(directory=PLAYGROUND))
