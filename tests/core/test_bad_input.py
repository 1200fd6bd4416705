"""What people really type and do at the command line."""

import signal
import subprocess
import sys
import time

import pytest

from stereolive.cli import main
from stereolive.cli.signals import interruptible
from stereolive.recording.writer import TakeWriter

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and paths")


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("proces demo --out out", "Did you mean process?"),
        ("Doctor", "Did you mean doctor?"),
        ("gui", "The commands are process, record"),
        ("process -1 0 --out out", "no camera -1"),
        ("process  --out out", "name is empty"),
        ("calibrate demo --out file/rig.yml", "Cannot write file"),
        ("calibrate demo --out rig.yml --seconds -1", "--seconds is -1"),
        ("--stats file/stats.json", "Cannot write file"),
        ("bench --no-speed --pairs nowhere", "nowhere"),
        ("process photo.AVIF --out out", "photo.AVIF is a kind of photo"),
        ("process demo --settings quoted.toml --out out", "without quotes"),
        pytest.param("process demo --settings /dev/zero --out out", "over 100 kB", marks=posix_only),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(tmp_path, monkeypatch, capsys, typed, said):
    monkeypatch.chdir(tmp_path)
    files = [tmp_path / name for name in ("file", "photo.AVIF", "quoted.toml")]
    for path in files:
        path.write_text('version = "1"')
    with pytest.raises(SystemExit) as stopped:
        main(typed.split(" "))
    assert stopped.value.code == 1
    assert said in capsys.readouterr().err
    assert not any((tmp_path / name).exists() for name in ("out", "rig.yml"))


def test_help_is_also_a_word(capsys):
    main(["help", "record"])
    assert "--lossless" in capsys.readouterr().out


@posix_only
def test_a_tilde_that_the_shell_left_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    main(["board", "--no-cards", "--out=~/board.pdf"])
    assert (tmp_path / "home" / "board.pdf").is_file()


def test_an_interrupt_inside_a_finaliser_is_not_lost():
    class Finalised:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    def work():
        Finalised()
        for _ in range(3000):
            time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt), interruptible([]):
        work()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_that_a_library_disguises_is_still_one(monkeypatch, capsys, number):
    def run(_):
        try:
            signal.raise_signal(number)
        except KeyboardInterrupt:
            raise ImportError("initialization failed") from None

    monkeypatch.setattr("stereolive.cli.entry.run", run)
    with pytest.raises(SystemExit) as stopped:
        main([])
    assert (stopped.value.code, capsys.readouterr().err) == (128 + number, "stereolive: interrupted.\n")


def test_no_library_is_imported_before_ctrl_c_is_heard():
    code = "import sys, stereolive.cli; sys.exit('cyclopts' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_interrupted_sample_can_be_made_again(tmp_path, monkeypatch):

    write = TakeWriter.write
    monkeypatch.setattr(
        TakeWriter, "write", lambda *given: write(*given) or signal.raise_signal(signal.SIGINT)
    )
    with pytest.raises(SystemExit):
        main(["sample", "--out", str(tmp_path)])
    assert not (tmp_path / "recordings" / "sample").exists()
