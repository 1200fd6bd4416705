"""What an export's frames add up to, for the user to hear at the end."""

from collections import Counter
from collections.abc import Iterator

from stereolive.export.outputs import Outputs
from stereolive.results import Result

REDONE_S = 30.0  # eyes found crossed later than this may have been plugged in again


class CrossedAfterAll(Exception):
    """The first frames of a file did not show that its eyes are crossed, and were exported inside out."""

    def __init__(self, start_s: float) -> None:
        self.start_s = start_s


class Tally:
    def __init__(self, *, may_redo: bool) -> None:
        self.frames = self._exchanged = self._unmeasured = 0
        self.last: Result | None = None
        self._may_redo, self._start_s = may_redo, 0.0
        self._distances: Counter[str] = Counter()

    def add(self, result: Result) -> None:
        """Raises `CrossedAfterAll` if the export may be redone, and should be."""
        alignment = result.rectified.alignment
        self._start_s = self._start_s if self.frames else result.time_s
        self._exchanged += alignment.exchanged
        early = result.time_s - self._start_s < REDONE_S
        if self._may_redo and early and alignment.exchanged and self._exchanged <= self.frames:
            raise CrossedAfterAll(self._start_s)
        self.last, self.frames = result, self.frames + 1
        self._unmeasured += result.rectified.geometry is None
        self._distances[alignment.distances] += 1

    def notes(self, last: Result, outputs: Outputs) -> Iterator[str]:
        size, alignment, frames = last.left.shape[1::-1], last.rectified.alignment, self.frames
        if tuple(last.rectified.source_size) != size:
            yield "Frames of {}x{} were processed at {}x{}, to which all pixel figures refer.".format(
                *last.rectified.source_size, *size
            )
        if alignment.swapped or alignment.state not in ("off", "aligned", "holding"):
            yield f"At the last frame: {alignment.message.removesuffix(alignment.distances).strip()}"
        yield from (
            f"In {number} of {frames} frames: {words}" for words, number in self._distances.items() if words
        )
        if self._unmeasured and (outputs.depth or outputs.cloud):
            yield (
                f"Metres were unknown for {self._unmeasured} of {frames} frames. "
                "There, any depth map is empty and any point cloud is in pixels."
            )
        if self._exchanged:
            yield (
                f"Left and right were the wrong way round, and were swapped in {self._exchanged} of {frames} "
                "frames. To keep the given order, add --no-swap."
            )
