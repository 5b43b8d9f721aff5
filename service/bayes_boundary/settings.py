"""Everything an operator can set. Each field is the environment variable BAYES_BOUNDARY_<NAME>."""

import math
import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, PositiveInt, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

PREFIX = "BAYES_BOUNDARY_"
Seconds = Annotated[float, Field(gt=0, le=86_400)]


class Limits(BaseModel):
    """The limits in force. Each is set by BAYES_BOUNDARY_ and its name in capitals."""

    max_body_bytes: PositiveInt = Field(default=64 << 20, description="bytes in a request body")
    max_body_values: PositiveInt = Field(default=3_100_000, description="JSON values in a request body")
    max_upload_numbers: PositiveInt = Field(default=8 << 20, description="numbers in uploaded points")
    max_classes: int = Field(default=64, ge=2, le=256, description="classes")
    max_components: PositiveInt = Field(default=20_000, description="components in all")
    max_dimensions: PositiveInt = Field(default=100, description="dimensions")
    max_model_numbers: PositiveInt = Field(
        default=1_000_000, description="covariance entries (components × d²)"
    )
    max_points: PositiveInt = Field(default=1_000_000, description="points")
    max_samples: PositiveInt = Field(default=1_000_000, description="samples")
    max_grid_cells: PositiveInt = Field(default=2048 * 2048, description="grid cells")
    max_levels: PositiveInt = Field(default=32, description="contour levels")
    max_pixels: PositiveInt = Field(default=3840 * 2160, description="pixels")
    max_plot_points: PositiveInt = Field(default=100_000, description="points in a plot")
    max_text_length: PositiveInt = Field(default=200, description="characters in a name, title or label")
    max_answer_numbers: PositiveInt = Field(default=17_000_000, description="numbers in an answer")
    max_work: PositiveInt = Field(
        default=2_500_000_000, description="density evaluations (points × components)"
    )
    max_proof_cells: PositiveInt = Field(default=400_000, description="cells or vertices along a boundary")
    max_draws: PositiveInt = Field(default=1 << 25, description="draws for a sampled risk")
    queue_seconds: Seconds = Field(default=25, description="seconds to wait in line")
    deadline_seconds: Seconds = Field(default=60, description="seconds to compute")
    transfer_seconds: Seconds = Field(
        default=30, description="seconds to upload a request, or download an answer"
    )
    heavy_threads: PositiveInt = Field(default=1, description="large requests that a worker computes at once")
    queue_bytes: PositiveInt = Field(
        default=512 << 20, description="bytes of bodies and unread answers in each of a worker's two lanes"
    )


def usable_cpus(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The CPUs that this process may run on, or its container's quota (cgroup v2 or v1) if that is less."""
    cpus = os.process_cpu_count() or 1
    files = [cgroup / name for name in ("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")]
    match [word for file in files if file.exists() for word in file.read_text().split()]:
        case [quota, period] if quota.isdigit():
            return min(cpus, math.ceil(int(quota) / int(period)))
    return cpus


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    host: str = Field(default="127.0.0.1", description="the address to listen on")
    port: int = Field(default=8000, ge=0, le=65535, description="the port to listen on; 0 picks a free one")
    workers: PositiveInt = Field(
        default_factory=usable_cpus, description="processes; by default one per usable CPU"
    )
    log_level: Literal["info", "warning", "error"] = Field(
        default="info", description="info logs each request"
    )
    cors_origins: Annotated[list[str], NoDecode] = Field(
        default=[], description="origins whose pages may call"
    )

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, level: str) -> str:
        return level.lower()

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split_origins(cls, given: str | list[str]) -> list[str]:
        words = given.replace(",", " ").split() if isinstance(given, str) else given
        origins = [word.removesuffix("/").lower() for word in words]
        if not all(re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[^/*\"']+", origin) for origin in origins):
            raise ValueError("give origins such as https://example.org, separated by commas, or *")
        return origins
