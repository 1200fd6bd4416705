"""Video and image files. The only package that imports av."""

from stereolive.video.images import encode_png, read_image
from stereolive.video.reader import VideoReader
from stereolive.video.writer import VideoWriter

__all__ = ["VideoReader", "VideoWriter", "encode_png", "read_image"]
