"""See, live, how a brain sees with two eyes. docs/api.md lists what is public."""

import lazy_loader

from stereolive.startup import prepare_libraries

__version__ = "0.2.0"
# The names are in __init__.pyi. They load on first use, so that `--help` and `record` start without numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

prepare_libraries()
