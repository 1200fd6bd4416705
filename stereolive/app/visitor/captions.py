"""Every word that visitors read: English, a translation over that, and a lab's own file over both."""

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from stereolive.errors import SettingsError
from stereolive.files import config_folder, write_whole
from stereolive.stored import Format, UnusableFile, require_known

FORMAT = Format("captions", "TOML")
MAX_CAPTION_CHARACTERS = 400
ENGLISH = Path(__file__).with_name("captions.toml")
TRANSLATIONS = Path(__file__).with_name("languages")
# By ISO 639-1 code, each in its own name.
LANGUAGES = {"en": "English", "es": "Español", "fr": "Français", "de": "Deutsch", "zh": "中文"}

type Sections = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Captions:
    sections: Sections
    language: str = "en"
    problem: str = ""  # why the lab's own file was not used

    def say(self, exhibit: str, key: str, number: object = "") -> str:
        """An exhibit's caption, or else the common one, or else nothing."""
        text = self.sections[exhibit].get(key, self.sections["common"].get(key, ""))
        return text.replace("{n}", str(number))


def language_code(typed: str) -> str:
    """The code for "es", "ES" or "es-MX"."""
    code = re.split("[-_]", typed.strip().lower())[0]
    require_known(code, LANGUAGES, "language of the exhibits")
    return code


def editable_captions() -> Path:
    """The lab's own captions file, which starts as a copy of the English one."""
    path = config_folder() / ENGLISH.name
    if not path.exists():
        write_whole(path, ENGLISH.read_bytes())
    return path


def load_captions(language: str = "en") -> Captions:
    """Never fails: a show goes on without the lab's file, and says what is wrong with it."""
    shipped, path = shipped_captions(language), config_folder() / ENGLISH.name
    try:
        changed = _changed_lines(_read(path)) if path.exists() else {}
    except UnusableFile as error:
        return replace(shipped, problem=f"Cannot use {path}: {error}. {error.advice} Then press R.")
    except SettingsError as error:
        return replace(shipped, problem=f"{path}: {error} Then press R.")
    return replace(shipped, sections=_overlaid(shipped.sections, changed))


@cache
def shipped_captions(language: str) -> Captions:
    translated = {} if language == "en" else _read(TRANSLATIONS / f"{language}.toml")
    return Captions(_overlaid(_read(ENGLISH), translated), language)


def _overlaid(below: Sections, above: Sections) -> Sections:
    return {section: lines | above.get(section, {}) for section, lines in below.items()}


def _changed_lines(own: Sections) -> Sections:
    """A lab's file starts as a copy of the English one, today's or an earlier one, which is no choice."""
    originals = shipped_captions("en").sections, _read(TRANSLATIONS / "version-1.toml")
    changed = {}
    for section, lines in own.items():
        require_known(section, originals[0] | originals[1], "section")
        today, before = (original.get(section, {}) for original in originals)
        for key in lines:
            require_known(key, today | before, f"caption of [{section}]")
        changed[section] = {k: text for k, text in lines.items() if text not in (today.get(k), before.get(k))}
    return changed


def _read(path: Path) -> Sections:
    table = FORMAT.read(path)
    for section, lines in table.items():
        if not isinstance(lines, dict):
            raise SettingsError(f"{section} stands outside any section. Move it under its [heading].")
        for key, text in lines.items():
            if not isinstance(text, str) or len(text) > MAX_CAPTION_CHARACTERS:
                raise SettingsError(
                    f"{key} in [{section}] must be up to {MAX_CAPTION_CHARACTERS} characters, in quotes."
                )
    return {
        section.replace("_", "-"): {key.replace("_", "-"): text for key, text in lines.items()}
        for section, lines in table.items()
    }
