"""Raw pairs in, views with their rows in line out."""

from dataclasses import dataclass

from stereolive.frames import Image, Mask, RawPair
from stereolive.rig.calibration import Calibration
from stereolive.rig.camera import Size, resizing, size_of
from stereolive.rig.depth import DepthGeometry
from stereolive.rig.rectification import guess_rectifications
from stereolive.rig.search import default_length
from stereolive.rig.status import AlignmentStatus
from stereolive.rig.warp import Warp, working_scale
from stereolive.settings.rig import RigSettings


@dataclass(frozen=True, eq=False)
class Rectified:
    left: Image
    right: Image
    seen: Mask | None
    source_size: Size
    search_px: tuple[int, int]
    geometry: DepthGeometry | None
    alignment: AlignmentStatus
    revision: int


class Rectifier:
    def __init__(self, calibration: Calibration | None, settings: RigSettings, *, live: bool = False) -> None:
        self.calibration, self.settings = calibration, settings
        self._key: object = None
        self._revision = 0

    def configure(self, settings: RigSettings) -> None:
        self.settings = settings

    def restart(self) -> None: ...

    def undo(self) -> None: ...

    def process(self, pair: RawPair, dt_s: float) -> Rectified:
        sizes = size_of(pair.left), size_of(pair.right)
        scale = working_scale(sizes[0], self.settings.max_megapixels)
        if (sizes, scale) != self._key:
            rig = (
                self.calibration.readings_for(pair.left, pair.right)[0].rectification(*sizes)
                if self.calibration
                else guess_rectifications(*sizes)[0]
            )
            self._key, self._warp = (sizes, scale), Warp(rig, scale=scale)
            self._seen, self._revision = self._warp.seen(0), self._revision + 1
        rig, geometry = self._warp.rectification, None
        if self.calibration and (baseline_mm := self.settings.baseline_mm or rig.baseline_mm):
            (focal, _, x), (_, _, y), _ = (resizing(scale, scale) @ rig.left.matrix).tolist()
            geometry = DepthGeometry(focal, baseline_mm, (x, y), rig.offset_px * scale)
        search_px = 0, default_length(self._warp.size[0]) - 1
        status = AlignmentStatus("off", "Alignment from the scene is off.")
        views = self._warp.apply(pair.left, pair.right)
        return Rectified(*views, self._seen, sizes[0], search_px, geometry, status, self._revision)
