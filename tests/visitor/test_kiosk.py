import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from stereolive.app.visitor.kiosk import HOLD_S, RELOCK_S, Rota
from stereolive.app.visitor.table import EXHIBITS
from stereolive.cli import main
from stereolive.settings import SourceSettings
from stereolive.settings.resolve import resolve
from stereolive.sources.cameras import CameraInfo
from stereolive.sources.cameras.remembered import remember_rig

LEFT, ESCAPE = Qt.MouseButton.LeftButton, Qt.Key.Key_Escape


def moves(until_s, touched_s=(), **during_s):
    """What the rota does, second by second, when each flag holds during its range of seconds."""
    rota, made = Rota(0), {}
    for now_s in range(until_s):
        if now_s in touched_s:
            rota.touched(now_s)
        flags = {flag: now_s in during_s.get(flag, ()) for flag in ("on_scene", "someone", "payoff", "busy")}
        if move := rota.move(now_s, **flags):
            made[now_s] = move
            rota.began(now_s)
    return made


def test_an_empty_stand_invites_all_day_and_yields_at_once():
    assert moves(30_000) == {}
    assert moves(200, someone=range(100, 120)) == {100: "begin", 128: "invite"}


def test_it_moves_on_sooner_after_a_payoff_and_waits_for_a_game_or_a_choice():
    there = range(200)
    assert moves(60, someone=there) == {0: "begin", 50: "next"}
    assert moves(40, someone=there, payoff=[20]) == {0: "begin", 35: "next"}
    assert moves(90, someone=there, busy=range(70)) == {0: "begin", 75: "next"}
    assert moves(125, someone=there, busy=there) == {0: "begin", 120: "next"}
    assert moves(70, someone=there, touched_s=[45], payoff=[46]) == {0: "begin", 65: "next"}


def test_scenes_take_turns_without_anybody():
    assert moves(60, on_scene=range(60)) == {0: "begin", 25: "next", 50: "next"}


@pytest.fixture
def kiosk(booth):
    booth.options.kiosk, booth.options.language = True, "es"
    booth.start("depth", "0", "1")
    return booth


def test_a_touch_ends_the_invitation_and_what_a_visitor_chose_is_undone_after_them(kiosk):
    kiosk.until_showing("camera")
    assert kiosk.screen.poster.invitations
    for key in "3l":
        kiosk.press(key)
    poster = kiosk.screen.poster
    assert (poster.invitations, poster.exhibit, poster.captions.language) == ((), EXHIBITS[2], "fr")
    kiosk.skip(21)
    assert kiosk.screen.inviting
    assert (kiosk.screen.name, kiosk.screen.poster.captions.language) == ("depth", "es")


def test_no_key_click_or_request_to_close_leaves_it(kiosk):
    screen, window = kiosk.screen, kiosk.window
    for key in (*map(Qt.Key, range(0x20, 0x5B)), ESCAPE, Qt.Key.Key_F4, Qt.Key.Key_F11, Qt.Key.Key_Tab):
        for modifier in (Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier):
            QTest.keyClick(screen, key, modifier)
    for action in screen.poster.buttons.places:
        QTest.mouseDClick(screen, LEFT, pos=kiosk.button(action))
        QTest.mouseClick(screen, Qt.MouseButton.RightButton, pos=kiosk.button(action))
    kiosk.skip(HOLD_S)
    assert not window.close()
    window.showMinimized()
    kiosk.until(lambda: window.windowState() == Qt.WindowState.WindowFullScreen)
    assert screen.locked
    assert screen.isVisible()
    assert screen.runner is kiosk.runner


def test_only_an_unbroken_press_unlocks_it_and_it_locks_again(kiosk):
    screen = kiosk.screen
    for _ in range(3):
        QTest.keyPress(screen, ESCAPE)
        kiosk.skip(0.4 * HOLD_S)
        QTest.keyRelease(screen, ESCAPE)
    QTest.mousePress(screen, LEFT, pos=kiosk.button("lock"))
    QTest.mouseMove(screen, QPoint(5, 5))
    kiosk.skip(HOLD_S)
    assert screen.locked
    QTest.mouseRelease(screen, LEFT)

    QTest.mousePress(screen, LEFT, pos=kiosk.button("lock"))
    kiosk.skip(HOLD_S)
    QTest.mouseRelease(screen, LEFT)
    assert not screen.locked
    kiosk.skip(RELOCK_S)
    assert screen.locked

    QTest.keyPress(screen, ESCAPE)
    for _ in range(4):
        kiosk.skip(HOLD_S / 3)
        for kind in (QEvent.Type.KeyRelease, QEvent.Type.KeyPress):
            QApplication.sendEvent(screen, QKeyEvent(kind, ESCAPE, Qt.KeyboardModifier.NoModifier, "", True))
    QTest.keyRelease(screen, ESCAPE)
    assert screen.isVisible()
    kiosk.press(ESCAPE)
    assert kiosk.window.lab.isVisible()


@pytest.fixture
def launched(monkeypatch):
    def run(*arguments):
        calls = []
        monkeypatch.setattr(
            "stereolive.cli.window.launch",
            lambda specs, choices, _, stand, **__: calls.append((specs, resolve(choices).source, stand)),
        )
        main(list(arguments))
        return calls[0]

    return run


def test_it_starts_with_the_remembered_cameras_unless_told_otherwise(launched):
    assert launched("--kiosk")[2].lacks_cameras
    arranged = SourceSettings(rotate_left_deg=180, camera_size="640x480")
    remember_rig([CameraInfo("1", "Webcam", "USB 2"), CameraInfo("0", "Webcam", "USB 1")], arranged)
    assert launched("--kiosk")[:2] == (("port:USB 2", "port:USB 1"), arranged)
    assert launched("--kiosk", "--rotate-left-deg", "0")[1].rotate_left_deg == 0
    assert launched("--kiosk", "demo")[:2] == (("demo",), SourceSettings())
    assert launched()[0] == ()


def test_it_never_opens_a_remembered_stream(launched):
    remember_rig([CameraInfo("http://127.0.0.1:1/video", "http://127.0.0.1:1/video", "")], SourceSettings())
    specs, _, stand = launched("--kiosk")
    assert (specs, stand.lacks_cameras) == ((), True)


def test_a_language_is_taken_as_people_type_it_or_refused_with_the_choice(launched, capsys):
    assert [launched("--language", typed)[2].language for typed in ("ES", "zh-CN", "de_AT")] == [
        "es",
        "zh",
        "de",
    ]
    with pytest.raises(SystemExit):
        launched("--language", "it")
    assert "en, es, fr, de, zh" in capsys.readouterr().err


def test_the_exhibit_menu_turns_the_kiosk_on(booth):
    menu = booth.window.toolbar.exhibit_button.menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text().startswith("Kiosk")).trigger()
    booth.start("depth", "demo")
    assert booth.screen.locked
