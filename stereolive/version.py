"""The release's number, where any layer may read it."""

__version__ = "0.2.0"
