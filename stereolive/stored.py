"""Reading our own small, versioned JSON and TOML files, of this version or any earlier one."""

import difflib
import json
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from stereolive.errors import SettingsError

type Table = dict[str, Any]


class UnusableFile(SettingsError):
    """Why, as "it is ...". The caller names the file, and adds `advice` or its own next step."""

    advice = "Correct it, or save it again."


class MissingFile(UnusableFile):
    advice = "Check the path."


class NewerFile(UnusableFile):
    advice = "Upgrade stereolive."


@dataclass(frozen=True)
class Format:
    """
    Attributes
    ----------
    syntax
        People type TOML, so its version may be left out, and its keys have any case, and - for _.
    migrations
        The first turns a table of version 1 into one of version 2, and so on. Adding one raises `version`.
        Each sees the "version" that the file stated, if any.
    """

    holds: str  # such as "a take"
    syntax: Literal["JSON", "TOML"]
    migrations: tuple[Callable[[Table], Table], ...] = ()
    max_bytes: int = 100_000

    @property
    def version(self) -> int:
        return 1 + len(self.migrations)

    def read(self, path: Path) -> Table:
        """The file's table in the present version, without its "version"."""
        try:
            with path.open("rb") as file:
                content = file.read(self.max_bytes + 1)
        except OSError as error:
            missing = isinstance(error, FileNotFoundError | NotADirectoryError)
            raise (MissingFile if missing else UnusableFile)(error.strerror) from error
        if len(content) > self.max_bytes:
            raise UnusableFile(f"it is over {self.max_bytes // 1000} kB")
        try:
            text = content.decode("utf-8-sig")
            table = json.loads(text) if self.syntax == "JSON" else tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise UnusableFile(f"it is not UTF-8 {self.syntax}: {error}") from error
        return self.upgraded(table if isinstance(table, dict) else {})

    def upgraded(self, stored: Mapping[str, Any]) -> Table:
        table = _plain_keys(stored) if self.syntax == "TOML" else dict(stored)
        version: Any = table.get("version", 1 if self.syntax == "TOML" else 0)
        if type(version) not in (int, float) or version < 1 or version % 1:
            raise UnusableFile(
                f"it does not describe {self.holds}: version must be a whole number, without quotes"
            )
        if version > self.version:
            raise NewerFile(f"it is format version {version}, which needs a newer stereolive")
        for migrate in self.migrations[int(version) - 1 :]:
            table = migrate(table)
        table.pop("version", None)
        return table


def require_known(name: str, known: Iterable[str], what: str) -> None:
    if name not in known:
        close = difflib.get_close_matches(name, known, 1)
        advice = f"Did you mean {close[0]}?" if close else f"Use one of {', '.join(known)}."
        raise SettingsError(f"{name} is not a {what}. {advice}")


def _plain_keys(table: Mapping[str, Any], levels: int = 2) -> Table:
    return {
        key.lower().replace("-", "_"): _plain_keys(value, 1)
        if levels > 1 and isinstance(value, dict)
        else value
        for key, value in table.items()
    }
