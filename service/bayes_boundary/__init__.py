"""Bayes decision boundaries, regions and errors of Gaussian mixtures, over HTTP."""

from importlib.metadata import version

__version__ = version("bayes-boundary")
