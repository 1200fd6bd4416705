"""Network cameras. Only the typed address is contacted: no proxy, HTTP redirect or playlist is followed."""

import time
from collections import deque
from contextlib import ExitStack, suppress
from functools import partial
from http.client import HTTPException, HTTPResponse
from urllib import request
from urllib.parse import urlsplit

import cv2
import numpy as np

from stereolive.sources.cameras.device import CameraFrame, Device, DeviceError, Patience, Trouble
from stereolive.sources.cameras.jpeg import START, JpegSplitter
from stereolive.sources.cameras.rtsp import authorization, redirects, without_login
from stereolive.video.stream import StreamDecoder

CHUNK_BYTES = 1 << 18
READ_S = 0.3
REDIRECTS = "It redirects elsewhere. Type the stream's own address."


def open_stream(url: str, patience: Patience) -> Device:
    timeout_s = patience.first_frame_s  # key frames can be far apart
    try:
        if url.startswith("http"):
            return _open_http(url, timeout_s)
        if url.startswith("rtsp") and redirects(url, timeout_s):
            raise DeviceError(Trouble.NOT_VIDEO, REDIRECTS)
        try:
            return _CodedStream(StreamDecoder(url, timeout_s))
        except PermissionError:
            raise DeviceError(Trouble.LOGIN) from None
    except OSError, HTTPException, ValueError:  # their texts can quote the address
        raise DeviceError(Trouble.UNREACHABLE) from None


def _open_http(url: str, timeout_s: float) -> Device:
    with ExitStack() as on_failure:
        response = on_failure.enter_context(_get(url, timeout_s))
        _check(response)
        device: Device
        multipart = response.headers.get_content_maintype() == "multipart"
        if multipart or response.peek(1).lstrip().startswith((b"--", START)):
            device = _JpegStream(response)
        else:
            try:
                device = _CodedStream(StreamDecoder(partial(_receive, response), timeout_s), response)
            except OSError:
                raise DeviceError(Trouble.NOT_VIDEO) from None
        on_failure.pop_all()
    return device


def _receive(response: HTTPResponse, size: int) -> bytes:
    """Whatever has arrived; nothing once the stream is over."""
    with suppress(OSError, HTTPException):
        return response.read1(size)
    return b""


def _get(url: str, timeout_s: float) -> HTTPResponse:
    parts, address = urlsplit(url), without_login(url)
    opener = request.OpenerDirector()
    opener.add_handler(request.HTTPSHandler() if parts.scheme == "https" else request.HTTPHandler())
    response = opener.open(address, timeout=timeout_s)
    if response.status != 401 or parts.username is None:
        return response

    response.close()
    again, challenges = request.Request(address), response.headers.get_all("WWW-Authenticate", [])
    again.add_header("Authorization", authorization(url, "GET", again.selector, challenges))
    return opener.open(again, timeout=timeout_s)


def _check(response: HTTPResponse) -> None:
    status, kind = response.status, response.headers.get_content_type()
    if status in (401, 403):
        raise DeviceError(Trouble.LOGIN)
    if 300 <= status < 400:
        raise DeviceError(Trouble.NOT_VIDEO, REDIRECTS)
    if status >= 500 or status in (408, 409, 423, 429):
        raise DeviceError(Trouble.BUSY, f"Close other viewers, or restart its app (error {status}).")
    if status != 200:
        raise DeviceError(Trouble.NOT_VIDEO, f"It answers with error {status}. Check the end of the address.")
    if kind == "text/html":
        raise DeviceError(Trouble.NOT_VIDEO, "It is a web page. The stream's address often ends in /video.")
    if response.length is not None and not kind.startswith("multipart"):
        raise DeviceError(
            Trouble.NOT_VIDEO, "It is a single file. Download it, or use the camera's MJPEG or RTSP address."
        )


class _JpegStream(Device):
    """Motion JPEG, which most phone apps send. FFmpeg would buffer it and hide why it fails."""

    format = "MJPG"

    def __init__(self, response: HTTPResponse) -> None:
        self._response = response
        self._splitter = JpegSplitter()
        self._pictures: deque[bytes] = deque()

    def read(self) -> CameraFrame | None:
        give_up_s = time.perf_counter() + READ_S
        while not self._pictures:
            if time.perf_counter() > give_up_s:  # a trickle of bytes must not keep this thread for ever
                return None
            if not (chunk := _receive(self._response, CHUNK_BYTES)):
                raise ConnectionError("the stream has ended")
            self._pictures.extend(self._splitter.feed(chunk))
        image = cv2.imdecode(np.frombuffer(self._pictures.popleft(), np.uint8), cv2.IMREAD_COLOR)
        return None if image is None else CameraFrame(image)

    def close(self) -> None:
        self._response.close()


class _CodedStream(Device):
    """H.264 and the like."""

    def __init__(self, decoder: StreamDecoder, response: HTTPResponse | None = None) -> None:
        self._decoder, self._response = decoder, response
        self.format = "MJPG" if decoder.codec == "mjpeg" else decoder.codec.upper()

    def read(self) -> CameraFrame | None:
        image = self._decoder.read(READ_S)
        predicted, aspect = self.format != "MJPG", self._decoder.pixel_aspect
        return None if image is None else CameraFrame(image, predicted=predicted, pixel_aspect=aspect)

    def close(self) -> None:
        self._decoder.close()
        if self._response:
            self._response.close()
