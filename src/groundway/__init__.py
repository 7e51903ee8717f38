"""Language models on real street maps, without making things up.

The public names are those in `__init__.pyi`. Every module of the package is internal.
"""

import lazy_loader

from groundway.core import VERSION

__version__ = VERSION
# Each is imported on first use, so that `groundway --help` loads nothing heavy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
