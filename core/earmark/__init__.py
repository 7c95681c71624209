"""Earmark: find the best speech, music and noise segmenter for your audio, then run it.

The public names are in `__init__.pyi`. Each loads on first use, so that a command pays only for what it touches.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
