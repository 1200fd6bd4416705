"""Where stereo pairs come from: cameras, files, takes and built-in scenes."""

from stereolive.sources.base import Source, SourceStatus
from stereolive.sources.opening import FILE_SUFFIXES, open_source

__all__ = ["FILE_SUFFIXES", "Source", "SourceStatus", "open_source"]
