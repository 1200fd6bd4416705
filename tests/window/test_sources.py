import itertools
import shutil
import sys

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from stereolive.app.widgets import theme
from stereolive.rig import AlignmentStatus, Calibration, save_calibration
from stereolive.rig.board import Board
from stereolive.sources import open_source
from stereolive.sources.cameras.device import Patience
from stereolive.sources.cameras.scripted import ScriptedCamera, plugged_in
from stereolive.video import encode_png
from tests.board.rigs import BASELINE_MM, photograph, poses
from tests.soak.stand import Hurried, Stand
from tests.window.driving import SIZE, pixels, square_pair

# The only constructor of this event that older versions of Qt have.
pytestmark = pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")

LEFT = Qt.MouseButton.LeftButton


def drop(window, *urls):
    data = QMimeData()
    data.setUrls([url if isinstance(url, QUrl) else QUrl.fromLocalFile(str(url)) for url in urls])
    how = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    entering = QDragEnterEvent(QPoint(300, 300), *how)
    QApplication.sendEvent(window.lab, entering)
    if entering.isAccepted():
        QApplication.sendEvent(window.lab, QDropEvent(QPointF(300, 300), *how))


def answer_dialog(window, path):
    dialog = next(each for each in window.findChildren(QFileDialog) if each.isVisible())
    dialog.focusWidget().setText(str(path))
    dialog.accept()


def green_share(widget):
    blue, green, red = pixels(widget).astype(int).transpose(2, 0, 1)
    return np.mean((green > 40) & (blue < 10) & (red < 10))


@pytest.fixture
def cameras():
    greens = [eye * np.uint8([0, 1, 0]) for eye in square_pair()]
    pair = [ScriptedCamera(picture=lambda _, eye=eye: eye, sizes=(SIZE,)) for eye in greens]
    with plugged_in(*pair, patience=Patience(stall_s=0.4, lost_s=0.8, retry_s=0.05)):
        yield pair


def test_dropped_files_open_in_order_with_their_calibration_and_become_recent(
    empty_window, clip, until, tmp_path
):
    save_calibration(Calibration.ideal(SIZE, 150, 60), tmp_path / "Rig.YML")
    drop(empty_window, clip[1], tmp_path / "Rig.YML", clip[0])
    until(lambda: empty_window.frame and empty_window.frame.result.rectified.geometry)
    assert empty_window.runner.setup.specs == tuple(clip)
    until(lambda: empty_window.lab.preferences.recent == [clip])
    empty_window.runner.release()
    menu = empty_window.toolbar.open_button.menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if "left.mp4 + right.mp4" in action.text()).trigger()
    assert empty_window.runner.setup.specs == tuple(clip)


def test_a_dropped_link_opens_nothing(empty_window):
    empty_window.runner.opener = lambda *specs, **_: pytest.fail(f"opened {specs}")
    drop(empty_window, QUrl("rtsp:stream"))
    assert empty_window.runner.setup.specs is None


def test_a_bad_file_is_named_in_plain_text_and_can_be_tried_again(empty_window, clip, qtbot, until, tmp_path):
    name = "&amp;late.mp4" if sys.platform == "win32" else "<b>late.mp4"
    path, placeholder = tmp_path / name, empty_window.lab.stage.placeholder
    path.write_text("not a video")
    empty_window.lab.opening.open([str(path), clip[1]])
    until(lambda: name in placeholder.message.text())
    assert placeholder.message.textFormat() == Qt.TextFormat.PlainText
    shutil.copy(clip[0], path)
    qtbot.mouseClick(placeholder.retry_button, LEFT)
    until(lambda: empty_window.frame)


def test_an_unclear_layout_is_asked_for(empty_window, qtbot, until, tmp_path):
    top, bottom = square_pair(1)[0], square_pair(2)[0]
    (tmp_path / "photo.png").write_bytes(encode_png(np.vstack([top, bottom])))
    drop(empty_window, tmp_path / "photo.png")
    answer = empty_window.lab.stage.placeholder.layout_buttons["tb"]
    until(answer.isVisible)
    qtbot.mouseClick(answer, LEFT)
    until(lambda: empty_window.frame and empty_window.frame.result.time_s > 0)  # time passes for a still too
    assert np.array_equal(empty_window.frame.pair.right, bottom)


def test_a_pulled_cable_leaves_no_old_picture_and_mends_itself(cameras, empty_window, until):
    window, lab = empty_window, empty_window.lab
    window.runner.open(0, 1)
    until(
        lambda: (
            window.frame and lab.strip.thumbnails["eyes"].picture is not None and green_share(window) > 0.02
        )
    )
    cameras[1].unplug()
    until(lambda: "right" in lab.stage.placeholder.message.text().lower() and window.frame is None)
    assert green_share(window) == 0
    assert (lab.timeline.time.text, lab.timeline.rates.text) == ("Not live", "")
    cameras[1].plug_in()
    until(lambda: window.frame and lab.timeline.time.text == "● Live" and green_share(window) > 0.02)


def test_recording_is_unmissable_and_keeps_its_source(cameras, empty_window, clip, qtbot, until, tmp_path):
    window, record = empty_window, empty_window.toolbar.record_button
    window.lab.preferences.takes_folder = str(tmp_path)
    window.runner.open(0, 1)
    until(record.isEnabled)
    assert not window.band.isVisible()
    assert not list(tmp_path.iterdir())
    qtbot.mouseClick(record, LEFT)
    until(lambda: window.band.isVisible() and window.runner.status().recording.pairs > 3)
    assert (pixels(window)[2] == list(bytes.fromhex(theme.RECORDING[1:]))[::-1]).all()
    drop(window, *clip)
    assert window.runner.setup.specs == ("0", "1")
    qtbot.mouseClick(record, LEFT)
    until(lambda: window.lab.notices.text.startswith("Saved") and not window.band.isVisible())
    with open_source(*tmp_path.iterdir()) as take:
        assert len(list(take)) == window.runner.status().last_take.pairs > 3


def test_a_take_that_cannot_start_says_why(window, qtbot, until, tmp_path):
    (tmp_path / "file").touch()
    window.lab.preferences.takes_folder = str(tmp_path / "file")
    record = window.toolbar.record_button
    until(record.isEnabled)
    qtbot.mouseClick(record, LEFT)
    assert "Cannot write" in window.lab.notices.text
    assert not record.isChecked()


def test_the_picker_gets_the_cameras_and_cancelling_gives_them_back(cameras, empty_window, until):
    empty_window.runner.open(0, 1)
    until(lambda: empty_window.frame)
    empty_window.toolbar.cameras_button.click()
    picker = until(lambda: empty_window.findChild(QDialog))
    assert empty_window.runner.released
    picker.reject()
    until(lambda: empty_window.runner.status().kind == "camera" and empty_window.runner.frame)


def pick(window, until, *roles):
    window.toolbar.cameras_button.click()
    picker = until(lambda: next((each for each in window.findChildren(QDialog) if each.isVisible()), None))
    for card, role in zip(picker.cards, roles, strict=True):
        if card.role != role:
            card.buttons[role].click()
    picker.start_button.click()
    return until(lambda: window.runner.frame)


def test_picking_the_typed_cameras_keeps_their_calibration_and_another_order_drops_it(
    cameras, empty_window, until
):
    empty_window.runner.open(0, 1, calibration=Calibration.ideal(SIZE, 150, 60))
    until(lambda: empty_window.frame)
    assert pick(empty_window, until, "Left", "Right").result.rectified.geometry
    frame = pick(empty_window, until, "Right", "Left")
    assert np.array_equal(frame.pair.left, cameras[1].picture(0))
    assert frame.result.rectified.geometry is None


def test_typed_indices_keep_their_cameras_when_the_numbers_shift(runner, until):
    built_in, left, right, other = (ScriptedCamera(level=level, sizes=(SIZE,)) for level in (10, 20, 30, 40))
    with plugged_in(built_in, left, right, other):
        runner.open(1, 2)
        until(lambda: runner.pair)
        built_in.unplug()
        runner.configure(runner.settings.changed("source", swap=True))  # which reopens them
        pair = until(lambda: runner.pair)
        assert (pair.left.mean(), pair.right.mean()) == (right.level, left.level)
        runner.release()
        until(lambda: runner.released)


def test_long_camera_names_leave_room_for_what_they_deliver(cameras, empty_window, until):
    for camera in cameras:
        camera.name = "HD Pro Webcam C920: HD Pro Webcam C920"
    empty_window.runner.open(0, 1)
    summary = empty_window.toolbar.source_summary
    until(lambda: "skew" in summary.text)
    assert summary.shown_text() == summary.text


def test_a_board_calibration_comes_back_to_the_lab_in_metres(cameras, empty_window, until, tmp_path):
    window, pairs = empty_window, [photograph(Board(), *pose) for pose in poses(7)]

    def hold(pair):
        for camera, eye in zip(cameras, (pair.left, pair.right), strict=True):
            # Identical frames would pass for a frozen camera while a slow machine fits the board.
            turns = itertools.cycle([eye, eye ^ 1])
            camera.picture = lambda _, turns=turns: next(turns)

    hold(pairs[0])
    window.runner.configure(window.runner.settings.changed("rig", baseline_mm=200, max_megapixels=0.08))
    window.runner.opener = lambda *specs, settings: Hurried(open_source(*specs, settings=settings), haste=8)
    window.runner.open(0, 1)
    until(window.toolbar.calibrate_button.isEnabled)
    window.toolbar.calibrate_button.click()
    page = window.calibration_page
    for count, pair in enumerate(pairs, 1):
        hold(pair)
        until(lambda count=count: page.state.text().startswith(f"{count} captured"))
    page.calibrate_button.click()
    until(page.save_button.isEnabled)
    restore, steps = window.runner.restore, []

    def watched(session):
        restore(session)
        steps.append((window.runner.calibration is not None, window.runner.settings.rig.baseline_mm))

    window.runner.restore = watched
    page.save_button.click()
    answer_dialog(window, tmp_path / "rig.yml")
    assert set(steps) == {(True, None)}  # the models may take a frame after any of them
    assert window.lab.isVisible()
    assert (tmp_path / "rig.yml").is_file()
    geometry = until(lambda: window.frame and window.frame.result.rectified.geometry)
    assert geometry.baseline_mm == pytest.approx(BASELINE_MM, abs=1)


def test_snapshot_and_cloud_are_saved_where_asked(window, tmp_path):
    window.lab.save_snapshot()
    answer_dialog(window, tmp_path / "shot")
    assert QImage(str(tmp_path / "shot.png")).width() == window.lab.stage.width() + window.lab.aside.width()
    window.lab.save_cloud()
    answer_dialog(window, tmp_path / "cloud.ply")
    assert (tmp_path / "cloud.ply").read_bytes().startswith(b"ply")


def test_an_export_writes_every_frame_and_a_cancelled_one_nothing(window, until, tmp_path):
    window.lab.export()
    dialog = window.lab.export_dialog
    dialog.folder.setText(str(tmp_path / "out"))
    dialog.boxes["disparity"].click()
    dialog.start_button.click()
    until(lambda: dialog.job is None)
    assert "Exported 20 frames" in dialog.words.text()
    assert len(list((tmp_path / "out" / "disparity").iterdir())) == 20

    window.runner.open("demo")
    dialog.folder.setText(str(tmp_path / "cancelled"))
    dialog.start_button.click()
    until(lambda: dialog.progress.value() > 0 and dialog.progress.maximum() == 300)
    dialog.cancel_button.click()
    until(lambda: dialog.job is None)
    assert "cancelled" in dialog.words.text()
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_bump_is_told_in_words_and_can_be_undone(empty_window, qtbot, until):
    stand, runner, card = (
        Stand((320, 240), haste=3),
        empty_window.runner,
        empty_window.lab.panel.alignment_card,
    )
    runner.configure(runner.settings.changed("rig", align=True))
    runner.opener = stand.open
    with plugged_in(*stand.cameras):
        runner.open(0, 1)
        until(lambda: card.words.colour == theme.GOOD and empty_window.frame.result.time_s > 2)
        assert not card.undo_button.isVisible()
        empty_window.lab.choose("eyes")
        until(lambda: card.visibleRegion().isEmpty())
        stand.bump = 2.0, 0.03
        until(card.undo_button.isVisible)
        assert not card.undo_button.visibleRegion().isEmpty()
        assert "bump" in card.words.text.lower()
        qtbot.mouseClick(card.undo_button, LEFT)
        until(lambda: empty_window.frame and empty_window.frame.result.rectified.alignment.state == "undone")
        runner.release()
        until(lambda: runner.released)


def test_the_panel_says_what_to_fix_by_hand(empty_window):
    card = empty_window.lab.panel.alignment_card
    card.show_alignment(AlignmentStatus("aligned", "Aligned.", advice=("Add light.", "Set them level.")))
    assert (card.advice.text(), card.advice.isHidden()) == ("Add light.\nSet them level.", False)
    card.show_alignment(AlignmentStatus("aligned", "Aligned."))
    assert card.advice.isHidden()
