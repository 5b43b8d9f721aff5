"""The app: its routes, pages and middleware."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from .. import __version__
from ..schemas.presets import PRESETS
from ..schemas.service import Health, PresetsAnswer
from ..settings import Limits, Settings
from . import documentation, problems
from .admission import Admission
from .computation import Computation
from .observability import Metrics, Observed
from .routes import ROUTES

PLAYGROUND = Path(__file__).parent.parent / "playground"
# Otherwise a browser keeps some of the last release's modules after an upgrade, and the page breaks.
REVALIDATE = {"Cache-Control": "no-cache"}


class RevalidatedFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(REVALIDATE)
        return response


def create_app(settings: Settings) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="bayes-boundary",
        version=__version__,
        description=documentation.DESCRIPTION,
        servers=documentation.SERVERS,
        openapi_tags=[{"name": name, "description": text} for name, text in documentation.TAGS.items()],
        docs_url=None,  # Its links start at the root, and so break under a proxy's path prefix.
        redoc_url=None,
        static_url="/swagger-ui",
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # `Observed` does that job
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: problems.respond, Exception: problems.respond},
    )
    admission = Admission(settings)
    metrics = Metrics()
    app.router.routes[:0] = [Computation(route, admission) for route in ROUTES]
    _add_get_routes(app, settings, metrics)
    _add_pages(app)
    generate_spec = app.openapi
    app.openapi = lambda: documentation.complete(generate_spec())  # type: ignore[method-assign]

    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],  # A gateway in front may want its own, such as Authorization.
            expose_headers=["Content-Disposition", "Retry-After", "Sample-Seed", "X-Request-ID"],
        )
    app.add_middleware(Observed, metrics=metrics)
    app.add_middleware(_without_trailing_slash)
    return app


def _without_trailing_slash(app: ASGIApp) -> ASGIApp:
    """Return the app, serving a path that ends in a slash as if it did not.

    A redirect would not do: curl follows none by default, and it would lose a proxy's path prefix.
    """

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["path"] = scope["path"].removesuffix("/") or "/"
        await app(scope, receive, send)

    return serve


def _add_get_routes(app: FastAPI, limits: Limits, metrics: Metrics) -> None:
    @app.get("/v1/presets", tags=["model"])
    async def list_presets() -> PresetsAnswer:
        """The ready-made models, with their options."""
        return PresetsAnswer(list(PRESETS.values()))

    @app.get("/v1/limits", tags=["service"])
    async def list_limits() -> Limits:
        """The limits in force, by the names of their settings."""
        return limits

    @app.get("/healthz", tags=["service"])
    async def check_health() -> Health:
        """Health and version. It answers for as long as the worker serves, however busy that is."""
        return Health("ok", __version__)

    @app.get("/metrics", tags=["service"], response_class=PlainTextResponse)
    def read_metrics() -> Response:
        """Prometheus metrics, summed over the workers."""
        return Response(metrics.text(), media_type=CONTENT_TYPE_LATEST)


def _add_pages(app: FastAPI) -> None:
    """Add /docs and the playground. Their links are all relative, so they work under any path prefix."""

    @app.get("/docs", include_in_schema=False)
    async def show_docs(request: Request) -> Response:
        if request.scope["raw_path"].endswith(b"/"):
            return RedirectResponse("../docs")
        return get_swagger_ui_html(
            title=f"{app.title} API",
            openapi_url="openapi.json",
            swagger_js_url="swagger-ui/swagger-ui-bundle.js",
            swagger_css_url="swagger-ui/swagger-ui.css",
            swagger_favicon_url="playground/icon.svg",
            swagger_ui_parameters={
                "validatorUrl": None,
                "tryItOutEnabled": True,
                "defaultModelExpandDepth": 2,
            },
        )

    @app.get("/", include_in_schema=False)
    async def show_playground() -> FileResponse:
        return FileResponse(PLAYGROUND / "index.html", headers=REVALIDATE)

    app.mount("/playground", RevalidatedFiles(directory=PLAYGROUND))
