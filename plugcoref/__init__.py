"""Coreference resolution in which an approach is a search space and a decoder.

`__init__.pyi` lists the public names. Each is imported when first used, so that commands start
quickly.
"""

import lazy_loader

from .util import telemetry

telemetry.switch_off()

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
