"""Windows's ways with files, pipes and the environment, acted out where this system has other ways."""

import errno
import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from stereolive import files, startup
from stereolive.cli import main
from stereolive.errors import OutputError
from stereolive.sources.cameras import CameraInfo

PACKAGE = Path(startup.__file__).parent


@pytest.fixture
def forbidden(monkeypatch):
    """Folders whose access list refuses new files, which `os.access` does not notice."""
    folders = []

    def guarded(usual):
        def open_file(path, *arguments, **options):
            if any(map(Path(path).is_relative_to, folders)):
                raise PermissionError(errno.EACCES, "Permission denied")
            return usual(path, *arguments, **options)

        return open_file

    monkeypatch.setattr(Path, "open", guarded(Path.open))
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("this retries for hours"))
    return folders


def test_a_forbidden_folder_is_refused_and_an_allowed_one_is_left_clean(tmp_path, forbidden):
    assert files.check_writable(tmp_path / "new" / "deeper") == tmp_path
    assert not any(tmp_path.iterdir())
    forbidden.append(tmp_path)
    with pytest.raises(OutputError, match="Permission denied"):
        files.check_writable(tmp_path / "new")


def test_a_missing_drive_is_named(monkeypatch):
    if sys.platform != "win32":
        monkeypatch.setattr(os.path, "lexists", lambda _: False)
    with pytest.raises(OutputError, match="there is no drive"):
        files.check_writable(Path("B:/takes"))


@pytest.mark.parametrize(
    ("asked", "refusing", "used"),
    [
        ("", [], ""),
        ("", ["package"], "user"),
        ("", ["package", "user"], "temporary"),
        ("asked", ["package"], "asked"),
        ("asked", ["asked"], "user"),
    ],
)
def test_numba_is_never_sent_to_a_forbidden_folder(tmp_path, monkeypatch, forbidden, asked, refusing, used):
    places = {name: tmp_path / name for name in ("asked", "user", "temporary")}
    for folder in places.values():
        folder.mkdir()
    forbidden += [places.get(name, PACKAGE) for name in refusing]
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(places.get(asked, "")))
    monkeypatch.setattr(startup, "user_cache_path", lambda *_, **__: places["user"])
    monkeypatch.setattr(tempfile, "tempdir", str(places["temporary"]))
    at_exit = []
    monkeypatch.setattr(startup.atexit, "register", lambda *call, **_: at_exit.append(call))
    startup.prepare_libraries()
    chosen = os.environ["NUMBA_CACHE_DIR"]
    assert Path(chosen).is_relative_to(places[used]) if used else not chosen
    for function, argument in at_exit:
        function(argument)
    assert not any(places["temporary"].iterdir())


def test_media_foundation_is_configured_before_opencv_loads():
    name = "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"
    code = f"import os, sys, stereolive; print(os.environ['{name}'], 'cv2' in sys.modules)"
    environment = {key: value for key, value in os.environ.items() if key != name}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert done.stdout.split() == ["0", "False"], done.stderr


@pytest.fixture
def viewer(tmp_path, monkeypatch):
    """An old file that another program holds open."""
    path, replace = tmp_path / "board.pdf", Path.replace
    path.write_text("old")

    def replace_unless_open(draft, target):
        if not file.closed:
            error = PermissionError(errno.EACCES, "Access is denied")
            error.winerror = 5
            raise error
        return replace(draft, target)

    if sys.platform != "win32":
        monkeypatch.setattr(Path, "replace", replace_unless_open)
    with path.open() as file:
        yield file


def test_a_file_that_stays_open_is_kept_and_the_cause_named(tmp_path, viewer, monkeypatch):
    monkeypatch.setattr(files.time, "sleep", lambda _: None)
    with pytest.raises(OutputError, match=r"board\.pdf: another program seems to have it open"):
        files.write_whole(Path(viewer.name), "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_file_that_is_open_for_a_moment_is_replaced(tmp_path, viewer, monkeypatch):
    monkeypatch.setattr(files.time, "sleep", lambda _: viewer.close())
    files.write_whole(Path(viewer.name), "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


def test_a_pipe_that_lacks_a_name_s_letters_gets_escapes(monkeypatch):
    monkeypatch.setattr("stereolive.cli.cameras.list_cameras", lambda: [CameraInfo("0", "é カ", "usb")])
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    main(["cameras"])
    assert sys.stdout.buffer.getvalue().decode("cp1252").split() == ["0", "é", r"\u30ab", "(usb)"]
