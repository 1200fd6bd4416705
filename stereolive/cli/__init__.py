"""The command line. Commands import their heavy modules when they run, so that help is quick."""

import os
import sys
import threading
from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, Parameter

from stereolive import __version__
from stereolive.cli.options import say
from stereolive.errors import StereoliveError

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
INTERRUPTED = 130


def build_app() -> App:
    app = App(
        name="stereolive",
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative_iterable=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for order, name in enumerate(("window", *COMMANDS)):
        command = getattr(import_module(f"stereolive.cli.{name}"), name)
        if name == "window":
            app.default(command)
        else:
            app.command(command, sort_key=order)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command. Expected failures print their message and exit non-zero."""
    try:
        status = build_app()(arguments)
    except StereoliveError as error:
        say(f"stereolive: {error}")
        status = 1
    except KeyboardInterrupt:
        say("stereolive: interrupted.")
        status = INTERRUPTED
    if arguments is None and any(thread.name.startswith("camera ") for thread in threading.enumerate()):
        # A camera's read is stuck in its driver; should it return during shutdown, Python would abort.
        sys.stdout.flush()
        os._exit(status or 0)
    if status:
        sys.exit(status)
