"""The maths: arrays in, frozen dataclasses out. It knows nothing of HTTP, pydantic or settings."""
