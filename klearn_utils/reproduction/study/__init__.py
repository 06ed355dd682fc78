"""What the notebooks share, in one import: the suite, saved artifacts, the cache, and the authors' steps."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
