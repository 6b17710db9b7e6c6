"""Measures whose voices are heard in the news."""

import os
from typing import TYPE_CHECKING, Any

from newsvoices.errors import InputError, UsageError

if TYPE_CHECKING:
    from newsvoices.library import Store, extract, tag

__version__ = "0.1.0"
__all__ = ["InputError", "Store", "UsageError", "extract", "tag"]

# ONNX Runtime reports usage to its makers unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    """Loads the Python API on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'newsvoices' has no attribute {name!r}")
    from newsvoices import library

    return getattr(library, name)
