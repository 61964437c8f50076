"""MATLAB's decision-tree and AdaBoost functions in Python, with the same bits as GNU Octave."""

import lazy_loader

__version__ = "0.3.1"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
