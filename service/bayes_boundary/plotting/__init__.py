"""Pictures, in two steps: `plane` or `line` asks the engine for a `Scene`, and `figure` draws it.

Importing this package loads matplotlib, which is slow, so routes import it on first use. That is also the
only time when matplotlib's global settings are written, so threads can draw at once.
"""

import os
from contextlib import chdir, nullcontext
from pathlib import Path

_SETTINGS = Path(__file__).with_name("matplotlibrc")

# Importing matplotlib fails on a backend that is not installed, as a notebook's may be, or on a matplotlibrc
# that it cannot decode. It prefers a matplotlibrc in the working folder even to the one that is named here.
os.environ.update(MPLBACKEND="agg", MATPLOTLIBRC=str(_SETTINGS))
with chdir(_SETTINGS.parent) if Path(_SETTINGS.name).exists() else nullcontext():
    import matplotlib

matplotlib.rc_file(_SETTINGS)  # The program may have loaded matplotlib already.
