"""Which searches are worth pursuing, by SEO or by ads, and how many clicks that will bring."""

import lazy_loader

__version__ = "0.1.0"
# The names in __init__.pyi are imported on first use, so that `import queryworth` loads no heavy library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
