"""From the typed words to a command. Each command imports its heavy modules lazily."""

import difflib
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from cyclopts import App, Parameter

from stereolive.addresses import is_url, public_name
from stereolive.cli.window import window
from stereolive.errors import StereoliveError
from stereolive.version import __version__

COMMANDS = (
    "process",
    "record",
    "cameras",
    "calibrate",
    "board",
    "reproduce",
    "separability",
    "doctor",
    "bench",
    "sample",
)
# Shells leave the ~ of --out=~/takes alone, and Windows leaves every one.
HOME_MARK = re.compile(r"^(--[\w-]+=)?~(?=[/\\])")
FLAG_AND_VALUE = re.compile(r"^(--[\w-]+=|)(.*)", re.DOTALL)


def run(arguments: Sequence[str]) -> None:
    if "cv2" not in sys.modules:  # it reads this once
        os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # our own messages name the file and the next step
    words = [HOME_MARK.sub(lambda found: f"{found[1] or ''}{Path.home()}", word) for word in arguments]
    if words and words[0] not in COMMANDS and words[0].isalpha() and not os.path.lexists(words[0]):
        # Any other first word is a source for the window, which would open only to say that it is missing.
        if words[0] == "help":
            words = [*words[1:], "--help"]
        elif close := difflib.get_close_matches(words[0].lower(), COMMANDS, 1):
            raise StereoliveError(f"There is no command or file called {words[0]}. Did you mean {close[0]}?")
        elif words[0].lower() != "demo":
            raise StereoliveError(
                f"There is no command or file called {words[0]}. The commands are {', '.join(COMMANDS)}."
            )
    app = _app()
    _check_addresses(app, words)
    app(words)


def _check_addresses(app: App, words: list[str]) -> None:
    """Parse once without the passwords, which a usage error would quote and a flag would make a file name."""
    parts = [FLAG_AND_VALUE.split(word)[-3:-1] for word in words]
    shown = [flag + public_name(value) for flag, value in parts]
    if shown != words and not {"--help", "-h"} & set(words):
        sources = app.parse_args(shown, exit_on_error=True, print_error=True)[1].arguments.get("source", ())
        if sum(is_url(value) for _, value in parts) > sum(map(is_url, sources)):
            raise StereoliveError("A stream address stands where a file's name belongs. Check the flags.")


def _app() -> App:
    app = App(
        name="stereolive",
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative_iterable=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    app.default(window)
    for order, name in enumerate(COMMANDS):
        app.command(getattr(import_module(f"stereolive.cli.{name}"), name), sort_key=order)
    return app
