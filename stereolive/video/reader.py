"""One video file as frames with their real times."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import Any

import av
import numpy as np

from stereolive.errors import SourceError
from stereolive.frames import MAX_FRAME_PIXELS, Image
from stereolive.video.common import SAME_TIME_S, Packing, Shot, check_size, open_file
from stereolive.video.converting import Converter
from stereolive.video.metadata import (
    Orientation,
    is_one_of_several_views,
    is_right_view,
    stated_duration_s,
    stated_lenses,
    stated_packing,
    stated_pixel_aspect,
)
from stereolive.video.unindexed import Spliced, cluster_before

VIDEO_SUFFIXES = frozenset(
    (".mp4", ".m4v", ".mov", ".mkv", ".mk3d", ".webm", ".avi", ".mts", ".m2ts", ".ts", ".mpg", ".mpeg")
) | frozenset((".wmv", ".flv", ".ogv", ".3gp", ".gif", ".y4m", ".h264", ".h265", ".mjpeg", ".mjpg"))
# Only formats that hold their own pictures: playlists and concat files would open other files and hosts.
OPEN_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,ogg,gif,nut,mxf,dv,ivf,"
    "yuv4mpegpipe,h264,hevc,m4v,mjpeg,jpeg_pipe",
    "protocol_whitelist": "none",
    "max_pixels": str(MAX_FRAME_PIXELS),
}
UNTIMED_FORMATS = ("h264", "hevc", "m4v", "mjpeg", "jpeg_pipe", "mpegvideo")
MAX_DECODER_THREADS = 4  # each holds a frame: 12 MB at 4K
MAX_RATE_FPS = 2000
MAX_BAD_PACKETS = 600  # in a row, before the rest of a file is given up
MAX_SQUEEZED_FRAMES = 2
OPENING_PACKETS = 32
KEY_FRAME_LEAD_S = 1.0  # a take has a key frame within this
END_SLACK_S = 0.1  # headers round their durations

type Views = list[av.VideoFrame]  # of one moment: one, or a spatial video's two


class VideoReader:
    """Frames in order, timed from the first one. One thread at a time, and one iteration at a time.

    Parameters
    ----------
    track
        One of `twin_tracks`, in place of the file's main picture.
    both_views
        Give a spatial video's (MV-HEVC) two views side by side, not its main one alone.

    Attributes
    ----------
    holds_two_views, lenses
        Whether the frames are such views, and what the file says of their cameras.
    twin_tracks
        The file's video tracks, if it has just two and they are of one size.
    packing
        How the file says that it holds both eyes, if it does.
    pixel_aspect
        An upright pixel's width over its height. The frames are not stretched.
    start_s, lost_s
        The first picture's time on the file's own clock, and how much before it cannot be decoded.
    intervals_s
        Between the first frames. Unlike the mean rate, they show the period where frames were dropped.
    encoding, delay_frames
        What decides where a muxer starts the clock: the formats, and the encoder's wait for B-frames.
    notes
        Damage found so far, in words for the user.
    """

    def __init__(self, path: str | Path, *, track: int | None = None, both_views: bool = False) -> None:
        self.path = Path(path)
        self._track, self._both_views = track, both_views
        self.name = self.path.name
        self.notes: dict[str, str] = {}
        self._resources = ExitStack()
        self._converter = Converter()
        try:
            self._open()
            self._describe()
        except BaseException:
            self.close()
            raise

    def shots(self, from_s: float = 0.0, *, grey_px: int = 0) -> Iterator[Shot]:
        """Every frame from `from_s` on. A seek may land late: callers then ask again from earlier.

        With `grey_px`, the pictures are grey, with square pixels and that many on their longer side.
        """
        period_s, last_s, repaired = 1 / self.rate_fps, -math.inf, 0
        for views in self._moments(self._frames_from(from_s)):
            frame = views[0]
            time_s = self._stamp_s(frame)
            if time_s is None:
                time_s = max(0.0, last_s + period_s)
            elif time_s < last_s + SAME_TIME_S:
                repaired += 1
                time_s = last_s + self._repair_step_s(repaired)
            else:
                repaired = 0
            last_s = time_s
            shown_s = float((getattr(frame, "duration", 0) or 0) * self._tick_s)
            if time_s >= from_s:
                picture = partial(self._picture, views, grey_px)
                yield Shot(time_s, picture, picture)
        if last_s >= max(0.0, from_s):
            self._ended(last_s + max(period_s, shown_s))

    def close(self) -> None:
        self._resources.close()

    def _open(self, from_tick: int = 0) -> None:
        self.close()
        file: Any = self._resources.enter_context(open_file(self.path))
        try:
            file = Spliced(file, from_tick) if from_tick > 0 else file
            container = av.open(file, "r", options=OPEN_OPTIONS)
        except (av.FFmpegError, OSError, ValueError) as error:
            raise self._unreadable() from error
        self._container = self._resources.enter_context(container)
        stream = container.streams.best("video") if self._track is None else container.streams[self._track]
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise SourceError(f"{self.path} holds no video that can be decoded. Convert it to H.264 MP4.")
        self._stream = stream
        self._tick_s = stream.time_base or 1
        check_size(self.path, stream.codec_context.width, stream.codec_context.height)
        stream.codec_context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        if self._both_views and stream.codec_context.name == "hevc":
            stream.codec_context.options["view_ids"] = "-1"  # all
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.thread_count = min(MAX_DECODER_THREADS, os.process_cpu_count() or 1)

    def _describe(self) -> None:
        stream, form = self._stream, self._container.format.name
        rates = (stream.average_rate, stream.guessed_rate)
        self.rate_fps = next((float(rate) for rate in rates if rate and 0 < rate <= MAX_RATE_FPS), 30.0)
        self._timed = self._seekable = form not in UNTIMED_FORMATS
        # AVI stores only decoding times; FFmpeg's guesses at the others fail at B-frames and dropped frames.
        self._by_dts = form == "avi"
        self.encoding = form, stream.codec_context.name
        self._origin = 0
        self.twin_tracks = _twin_tracks(self._container)
        frames = self._decode()
        first = next(frames, None)
        if first is None:
            raise self._unreadable()
        second = next(frames, None) if self._both_views and is_one_of_several_views(first) else None
        self.holds_two_views = second is not None and first.pts is not None and second.pts == first.pts
        self._both_views = self.holds_two_views
        self.frame_pixels = first.width * first.height
        self._origin = (first.dts if self._by_dts else first.pts) or 0
        self._orientation = Orientation.of(first)
        self.packing = stated_packing(stream, first)
        self.lenses = None
        if self.holds_two_views:
            self.packing = Packing("sbs", half=False, right_first=is_right_view(first))
            self.lenses = None if self._orientation.transpose else stated_lenses(first)
        self.pixel_aspect = stated_pixel_aspect(stream, self._orientation)
        self.delay_frames = stream.codec_context.reorder_depth
        times_s = self._opening_times_s() if self._timed else []
        self.intervals_s: Sequence[float] = [b - a for a, b in pairwise(times_s)] or [1 / self.rate_fps]
        delay_s = sum(self.intervals_s[: self.delay_frames]) if self._by_dts else 0.0
        self.start_s = float(self._origin * self._tick_s) - delay_s
        self.lost_s = max(0.0, self.start_s - times_s[0]) if times_s else 0.0
        self._stated_s = stated_duration_s(self._stream, self.start_s) if self._timed else None
        self._unindexed = self._stated_s is None and "matroska" in form
        if self._unindexed:
            self.notes["end"] = f"{self.name} was cut short while it was written. It plays as far as it goes."
        self.duration_s = max(self._stated_s or self._measure_s(), 1 / self.rate_fps)
        self.count = self._stream.frames or round(self.duration_s * self.rate_fps)

    def _opening_times_s(self) -> list[float]:
        """The first packets' times, whether or not they decode, less those that an edit list cuts."""
        self._open()
        ticks = set()
        with suppress(av.FFmpegError, OSError):
            for packet in islice(self._container.demux(self._stream), OPENING_PACKETS):
                if not packet.is_discard:
                    ticks.add(packet.dts if self._by_dts else packet.pts)
        return sorted(float(tick * self._tick_s) for tick in ticks if tick is not None)

    def _measure_s(self) -> float:
        """The length by the packets, which are read but not decoded."""
        from_tick = 0
        if self._unindexed:  # start at a cluster before the last, which may be cut in two
            with open_file(self.path) as file:
                from_tick = cluster_before(file, math.inf).tick
        self._open(from_tick)
        count, last = 0, self._origin
        with suppress(av.FFmpegError, OSError):
            for packet in self._container.demux(self._stream):
                count += packet.size > 0
                last = max(last, packet.pts or last)
        if not self._timed:
            return count / self.rate_fps
        return float((last - self._origin) * self._tick_s) + 1 / self.rate_fps

    def _moments(self, frames: Iterator[av.VideoFrame]) -> Iterator[Views]:
        if not self.holds_two_views:
            return ([frame] for frame in frames)
        moments = (list(islice(views, 2)) for _, views in groupby(frames, lambda frame: frame.pts))
        return (views for views in moments if len({(each.width, each.height) for each in views}) < len(views))

    def _frames_from(self, from_s: float) -> Iterator[av.VideoFrame]:
        if from_s > 0 and self._seekable:
            target = self._origin + math.floor(from_s / self._tick_s)
            with suppress(av.FFmpegError, OSError):
                if self._unindexed:
                    self._open(target - math.ceil(KEY_FRAME_LEAD_S / self._tick_s))
                self._container.seek(target, stream=self._stream)
                return self._decode(None if self._by_dts else target)
        self._open()  # the one way back to the very first frame that works in every format
        return self._decode()

    def _decode(self, wanted_from: int | None = None) -> Iterator[av.VideoFrame]:
        """Frames from where the file stands. Before `wanted_from`, those that no other needs are skipped."""
        codec, bad = self._stream.codec_context, 0
        try:
            for packet in self._container.demux(self._stream):
                early = wanted_from is not None and packet.pts is not None and packet.pts < wanted_from
                codec.skip_frame = "NONREF" if early else "DEFAULT"
                if packet.is_corrupt:
                    self._damaged()
                try:
                    yield from packet.decode()
                    bad = 0
                except av.FFmpegError:
                    self._damaged()
                    bad += 1
                    if bad > MAX_BAD_PACKETS:
                        return
        except av.FFmpegError, OSError:
            self._damaged()
            with suppress(av.FFmpegError):
                yield from codec.decode(None)

    def _stamp_s(self, frame: av.VideoFrame) -> float | None:
        stamp = frame.dts if self._by_dts else frame.pts
        return float((stamp - self._origin) * self._tick_s) if self._timed and stamp is not None else None

    def _repair_step_s(self, in_a_row: int) -> float:
        """How far to move on for a frame whose timestamp does not."""
        self.notes["times"] = (
            f"{self.name} has timestamps that repeat or run backwards. Those frames are played in order."
        )
        if in_a_row <= MAX_SQUEEZED_FRAMES:
            return 1 / self.rate_fps / (MAX_SQUEEZED_FRAMES + 1)  # fits before the next, which keeps its time
        self._seekable = False  # only counting from the start gives the same times again
        return 1 / self.rate_fps

    def _picture(self, views: Views, grey_px: int, reduction: int = 1) -> Image:
        try:
            pictures = [
                self._grey(frame, grey_px) if grey_px else self._converter.bgr(frame, reduction)
                for frame in views
            ]
        except av.FFmpegError as error:
            raise self._unreadable() from error
        pictures = [self._orientation.upright(picture) for picture in pictures]
        return np.hstack(pictures) if len(pictures) > 1 else pictures[0]

    def _grey(self, frame: av.VideoFrame, longer_px: int) -> Image:
        sides = frame.width * float(self._stream.sample_aspect_ratio or 1), frame.height
        width, height = (max(1, round(side * longer_px / max(sides))) for side in sides)
        return self._converter.grey(frame, (width, height))

    def _ended(self, end_s: float) -> None:
        if self._stated_s and end_s < self._stated_s - END_SLACK_S - 2 / self.rate_fps:
            self.notes.pop("damage", None)
            self.notes["end"] = (
                f"{self.name} is truncated: it ends at {end_s:.1f} s of {self._stated_s:.1f} s. "
                "It plays as far as it goes."
            )
            self.duration_s = end_s
        self.duration_s = max(self.duration_s, end_s)

    def _damaged(self) -> None:
        if "end" not in self.notes:
            self.notes["damage"] = f"{self.name} is truncated or damaged in places. What decodes is played."

    def _unreadable(self) -> SourceError:
        return SourceError(
            f"Cannot play {self.path}: it is not a video, or is cut short or damaged before its first "
            "picture. Copy it again, or convert it to H.264 MP4."
        )


def _twin_tracks(container: av.container.InputContainer) -> tuple[int, ...]:
    sizes = {
        stream.index: (stream.codec_context.width, stream.codec_context.height)
        for stream in container.streams.video
        if stream.codec_context is not None and not stream.disposition & av.stream.Disposition.attached_pic
    }
    return tuple(sizes) if len(sizes) == 2 and len(set(sizes.values())) == 1 else ()
