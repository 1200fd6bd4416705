"""Every word that visitors read: the English file, overlaid with a lab's own copy if it has one."""

import difflib
import tomllib
from dataclasses import dataclass
from pathlib import Path

from stereolive.errors import SettingsError
from stereolive.files import config_folder, write_whole

FORMAT_VERSION = 1
MAX_FILE_BYTES = 100_000
MAX_CAPTION_CHARACTERS = 400
ENGLISH = Path(__file__).with_name("captions.toml")


@dataclass(frozen=True)
class Captions:
    sections: dict[str, dict[str, str]]
    problem: str = ""  # why the lab's own file was not used

    def say(self, exhibit: str, key: str, number: object = "") -> str:
        """An exhibit's caption, or else the common one, or else nothing."""
        text = self.sections[exhibit].get(key, self.sections["common"].get(key, ""))
        return text.replace("{n}", str(number))


def editable_captions() -> Path:
    """The lab's own captions file, which starts as a copy of the English one."""
    path = config_folder() / ENGLISH.name
    if not path.exists():
        write_whole(path, ENGLISH.read_bytes())
    return path


def load_captions() -> Captions:
    """Never fails: a show goes on in English, and says what is wrong with the lab's file."""
    english, path = _read(ENGLISH), config_folder() / ENGLISH.name
    try:
        own = _read(path) if path.exists() else {}
        for section, lines in own.items():
            _require_known(section, english, "a section")
            for key in lines:
                _require_known(key, english[section], f"a caption of [{section}]")
    except OSError as error:
        return Captions(english, f"Cannot read {path}: {error.strerror}. Mend or delete it, then press R.")
    except SettingsError as error:
        return Captions(english, f"{path}: {error} Then press R.")
    return Captions({section: lines | own.get(section, {}) for section, lines in english.items()})


def _read(path: Path) -> dict[str, dict[str, str]]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise SettingsError(f"it is over {MAX_FILE_BYTES // 1000} kB. Delete it.")
    try:
        table = _lower_keys(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"it is not UTF-8 TOML: {error}. Correct it.") from error
    if (version := str(table.pop("version", FORMAT_VERSION))) != str(FORMAT_VERSION):
        raise SettingsError(f"it is format version {version}, not {FORMAT_VERSION}. Upgrade stereolive.")
    for section, lines in table.items():
        if not isinstance(lines, dict):
            raise SettingsError(f"{section} stands outside any section. Move it under its [heading].")
        for key, text in lines.items():
            if not isinstance(text, str) or len(text) > MAX_CAPTION_CHARACTERS:
                raise SettingsError(
                    f"{key} in [{section}] must be up to {MAX_CAPTION_CHARACTERS} characters, in quotes."
                )
    return {section: _lower_keys(lines) for section, lines in table.items()}


def _lower_keys(table: dict) -> dict:
    return {key.lower().replace("_", "-"): value for key, value in table.items()}


def _require_known(name: str, known: dict, what: str) -> None:
    if name not in known:
        closest = difflib.get_close_matches(name, known, 1, cutoff=0)[0]
        raise SettingsError(f"{name} is not {what}. Did you mean {closest}?")
