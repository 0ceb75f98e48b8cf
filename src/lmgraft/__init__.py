"""Take a pretrained language model to a new language, variety or domain, and measure whether it helped.

The public names are stated in `__init__.pyi`. Each is imported when it is first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
