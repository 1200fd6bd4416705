from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stereolive.errors import CameraError
from stereolive.sources.cameras import is_camera, public_name
from stereolive.sources.cameras.specs import stream_camera


@pytest.mark.parametrize("spec", [0, "2", "/dev/video0", Path("/dev/video2"), "rtsp://a/b", " HTTP://a:1/"])
def test_cameras_are_recognised(spec):
    assert is_camera(spec)


@pytest.mark.parametrize(
    "spec", ["demo", "0.mp4", Path("0"), "C://a.mp4", "file:///a", "/dev/shm/a", "²", ""]
)
def test_files_are_not_cameras(spec):
    assert not is_camera(spec)


def test_a_folder_with_a_number_for_a_name_is_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("00").mkdir()
    assert not is_camera("00")


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("rtsp://ann:p@ss@cam:554/live", "rtsp://***@cam:554/live"),
        ("http://cam/v.cgi?user=ann&PWD=x&rate=0", "http://cam/v.cgi?user=ann&PWD=***&rate=0"),
        ("rtsp://cam/user=ann_password=x&channel=1", "rtsp://cam/user=ann_password=***&channel=1"),
        ("http://cam/?action=stream", "http://cam/?action=stream"),
        ("clips/me@home.mp4", "clips/me@home.mp4"),
    ],
)
def test_only_secrets_are_hidden(typed, shown):
    assert public_name(typed) == shown


@given(*[st.text("ab1:/@?#&=%[]* \n", max_size=6)] * 2, st.booleans())
def test_no_password_reaches_a_name_or_a_message_or_changes_the_host(before, after, escaped):
    password = f"{before}SECRET{after}"
    url = f"rtsp://ann:{quote(password, safe='') if escaped else password}@cam/live"
    try:
        camera = stream_camera(url)
        shown = f"{camera} {camera!r}"
        assert camera.name == "rtsp://***@cam/live"
    except CameraError as error:
        shown = str(error)
        assert not escaped
    assert "SECRET" not in shown + public_name(url)


@pytest.mark.parametrize(
    "url", ["192.168.0.5:8080", "http://", "http://cam:99999/", "ftp://cam/", "http://" + "a" * 3000]
)
def test_unusable_addresses_are_refused(url):
    with pytest.raises(CameraError, match="address"):
        stream_camera(url)
