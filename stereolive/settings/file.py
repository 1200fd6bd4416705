"""Settings as a versioned table, and that table as a TOML file."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import tomli_w

from stereolive.errors import SettingsError
from stereolive.files import write_whole
from stereolive.settings import Settings
from stereolive.settings.resolve import Choices, Stated, resolve
from stereolive.settings.source import defaults_as_automatic
from stereolive.stored import Format, Table, UnusableFile, require_known


def _to_version_2(table: Table) -> Table:
    if "version" in table and "source" in table:  # a file with no version was typed, and means what it says
        table = table | {"source": defaults_as_automatic(table["source"])}
    return table


FORMAT = Format("settings", "TOML", (_to_version_2,))


def to_table(settings: Settings) -> dict[str, Any]:
    """Plain values for TOML or JSON. Automatic values are left out, since TOML has no null."""
    groups = {
        group: {name: value for name, value in values.items() if value is not None}
        for group, values in asdict(settings).items()
    }
    return {"version": FORMAT.version, **groups}


def from_table(table: Mapping[str, Any]) -> Settings:
    """The inverse of `to_table`. Whatever the table omits keeps its default."""
    return resolve(Choices(_stated_in(FORMAT.upgraded(table))))


def _stated_in(groups: Table) -> Stated:
    known = asdict(Settings())
    found: Stated = {}
    for group, values in groups.items():
        if not isinstance(values, Mapping):
            home = next((name for name in known if group in known[name]), "its section")
            raise SettingsError(f"{group} stands outside any section. Move it under [{home}].")
        require_known(group, known, "section")
        for name in values:
            require_known(name, known[group], f"setting of [{group}]")
        checked = getattr(Settings().changed(group, **values), group)
        found |= {(group, name): getattr(checked, name) for name in values}
    return found


def load_settings(path: str | Path) -> Settings:
    return resolve(Choices(load_stated(path)))


def load_stated(path: str | Path) -> Stated:
    """Only the values that the file gives."""
    try:
        return _stated_in(FORMAT.read(Path(path)))
    except UnusableFile as error:
        raise SettingsError(f"Cannot use {path}: {error}. {error.advice}") from error
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from error


def save_settings(settings: Settings, path: str | Path, *, overwrite: bool = False) -> None:
    """Only `overwrite` replaces a file."""
    write_whole(Path(path), tomli_w.dumps(to_table(settings)), overwrite=overwrite)
