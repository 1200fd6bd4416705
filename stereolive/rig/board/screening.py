"""Which pairs to believe, judged before the two cameras are fitted together."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np

from stereolive.errors import CalibrationError
from stereolive.frames import Floats
from stereolive.rig.board.fitting import FISHEYE, PLAIN, board_pose, first_guess, fit_camera, miss_px
from stereolive.rig.board.pattern import Board, BoardShot
from stereolive.rig.camera import Camera, Size

CHANGE_RATIO = 4.0


@dataclass(frozen=True, eq=False)
class Solo:
    """One camera fitted alone, which a mismatched pair cannot disturb. The arrays have a row a shot."""

    camera: Camera
    rotations: Floats
    translations: Floats
    errors_px: Floats

    def only(self, kept: Sequence[int]) -> Solo:
        rows = list(kept)
        return Solo(self.camera, self.rotations[rows], self.translations[rows], self.errors_px[rows])

    def tilt_range_deg(self) -> float:
        """The largest angle between two of the board's planes."""
        normals = self.rotations[:, :, 2]
        return float(np.degrees(np.arccos(min(1.0, np.abs(normals @ normals.T).min()))))


def fit_alone(objects: Sequence[Floats], points: Sequence[Floats], size: Size, name: str) -> Solo:
    """With an ordinary lens or a fisheye, whichever suits most shots."""
    seed, fits = replace(first_guess(objects, points, size), name=name), []
    # A wide lens can spoil the first guess, so the fisheye also starts from half a turn across the frame.
    widest = replace(Camera.ideal(size, max(size) / np.pi), name=name)
    for lens, start in ((PLAIN, seed), (FISHEYE, seed), (FISHEYE, widest)):
        with suppress(cv2.error, CalibrationError):
            fits.append(_posed(fit_camera(lens, objects, points, start), objects, points))
        if fits and np.median(fits[-1].errors_px) < max(size) / 2500:
            break
    if not fits:
        raise CalibrationError("No lens fits these pictures. Tilt the board more, and keep it flat.")
    return min(fits, key=lambda solo: float(np.median(solo.errors_px)))


def _posed(camera: Camera, objects: Sequence[Floats], points: Sequence[Floats]) -> Solo:
    poses = [board_pose(camera, *shot) for shot in zip(objects, points, strict=True)]
    errors_px = [
        miss_px(camera, corners @ turn.T + shift, seen)
        for (turn, shift), corners, seen in zip(poses, objects, points, strict=True)
    ]
    rotations, translations = zip(*poses, strict=True)
    return Solo(camera, np.array(rotations), np.array(translations), np.array(errors_px))


def relative_poses(left: Solo, right: Solo) -> tuple[Floats, Floats]:
    """Where each pair, taken alone, puts the right camera: rotations (n, 3, 3) and translations (n, 3)."""
    rotations = right.rotations @ left.rotations.transpose(0, 2, 1)
    return rotations, right.translations - np.einsum("nij,nj->ni", rotations, left.translations)


def disagreements_px(board: Board, shots: Sequence[BoardShot], left: Solo, right: Solo) -> Floats:
    """How far each right picture's corners (a column) are from where each pair's rig (a row) puts them."""
    placed = [
        board.points(shot.ids) @ turn.T + shift
        for shot, turn, shift in zip(shots, left.rotations, left.translations, strict=True)
    ]
    seen = np.concatenate([right.camera.rays(shot.right)[:, :2] for shot in shots])
    counts = np.array([len(shot.ids) for shot in shots])
    tables = []
    for rotation, translation in zip(*relative_poses(left, right), strict=True):
        moved = np.concatenate(placed) @ rotation.T + translation
        misses = np.linalg.norm(moved[:, :2] / np.maximum(moved[:, 2:], 1e-6) - seen, axis=1)
        tables.append(np.add.reduceat(misses, np.cumsum(counts) - counts) / counts * right.camera.focal_px)
    return np.array(tables)


def best_proposal(table_px: Floats) -> int:
    """The row of `disagreements_px` whose rig suits the most pairs."""
    return int(np.quantile(table_px, 0.4, axis=1, method="higher").argmin())


def first_after_change(table_px: Floats, harmless_px: float) -> int:
    """The pair from which on the cameras stood otherwise than before; 0 if they did not.

    Pairs that are badly timed disagree with all others. These agree among themselves.
    """
    count, splits = len(table_px), []
    for first in range(2, count - 1):
        groups = np.arange(first), np.arange(first, count)
        rows = [group[best_proposal(table_px[np.ix_(group, group)])] for group in groups]
        own = [table_px[row, group] for row, group in zip(rows, groups, strict=True)]
        # A pair always suits its own rig, so it has no vote.
        within_px = max(np.median(table_px[row, g[g != row]]) for row, g in zip(rows, groups, strict=True))
        between_px = min(np.median(table_px[row, g]) for row, g in zip(rows, groups[::-1], strict=True))
        if between_px > max(harmless_px, CHANGE_RATIO * within_px):
            splits.append((np.log(np.concatenate(own) + harmless_px).sum(), first))
    if not splits:
        return 0
    first = min(splits)[1]
    return first + first_after_change(table_px[first:, first:], harmless_px)


def why_inconsistent(left: Solo, right: Solo) -> str:
    """The likeliest reason that two well-fitted cameras have no one pose between them."""
    rotations, translations = relative_poses(left, right)
    turns = np.array([cv2.Rodrigues(rotation)[0].ravel() for rotation in rotations])
    wobble_deg = np.degrees(_scatter(turns))
    if wobble_deg > 5:
        return (
            "The left and right pictures do not belong together. Check that they are numbered alike, and "
            "that neither camera is upside down or mirrored (--rotate-left-deg, --rotate-right-deg)."
        )
    # Whatever moved is the pivot of the disagreement: the pairs agree best about a point close to it.
    at_camera = _scatter(translations)
    at_board = _scatter(rotations @ np.median(left.translations, axis=0) + translations)
    measured = f"The angle between the cameras seems to change by {wobble_deg:.1f}° from pair to pair"
    if at_board < 2 * at_camera:
        return (
            f"{measured}, about a point near the board: it probably moved between the left and the right "
            "picture. Rest the board and both cameras on something firm, or use the window's calibration "
            "page, which waits until the board is still."
        )
    return f"{measured}, about the cameras: one is probably loose. Fix both to one bar and start again."


def _scatter(vectors: Floats) -> float:
    return float(np.median(np.linalg.norm(vectors - np.median(vectors, axis=0), axis=1)))
