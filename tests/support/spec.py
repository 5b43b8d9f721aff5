"""Writes openapi/openapi.json."""

import json
from pathlib import Path

from bayes_boundary.api.app import create_app
from bayes_boundary.settings import Settings

SPEC = Path(__file__).parents[2] / "openapi" / "openapi.json"


def generate():
    return json.dumps(create_app(Settings()).openapi(), indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    SPEC.write_text(generate(), encoding="utf-8")
