"""Geometry in the unit square. `lines.trace` shows the steps in order."""
