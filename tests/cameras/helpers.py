import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np

from stereolive.sources.cameras.device import Patience

BRISK = Patience(stall_s=0.3, lost_s=0.6, retry_s=0.05, close_s=0.5)
LEFT_LEVEL, RIGHT_LEVEL = 60, 180


def until(condition, timeout_s=30):
    """The condition's first true value. The limit only stops a broken test from hanging."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, "the condition never came true"
        time.sleep(0.005)
    return value


def levels(pair):
    return round(pair.left.mean()), round(pair.right.mean())


def camera_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith(("camera ", "watchdog"))]


def jpeg(level, size=(64, 48)):
    return cv2.imencode(".jpg", np.full((size[1], size[0], 3), level, np.uint8))[1].tobytes()


class Phone(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        with suppress(OSError):
            self.server.answer(self)

    def start(self, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def stream(self, pictures):
        self.start(Content_Type="multipart/x-mixed-replace; boundary=frame")
        self.repeat([b"--frame\r\nContent-Type: image/jpeg\r\n\r\n" + each + b"\r\n" for each in pictures])

    def repeat(self, chunks):
        while not self.server.over.is_set():
            for chunk in chunks:
                if not self.server.stalled:
                    self.wfile.write(chunk)
                self.server.over.wait(0.02)

    def log_message(self, *_):
        pass


@contextmanager
def phone(answer):
    """A loopback server whose requests go to `answer(handler)`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Phone) as server:
        server.answer, server.requests, server.stalled, server.over = answer, [], False, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/video"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()
