"""Any calibration file as nested dictionaries of text or arrays, and the numbers in them.

Keys are reduced to lower-case letters and digits, so that `camera_matrix_L` is `cameramatrixl`.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tokenize import TokenError
from typing import Any
from xml.etree import ElementTree

import numpy as np
import yaml

from stereolive.errors import CalibrationError
from stereolive.frames import Floats
from stereolive.rig.camera import checked_array

type Document = dict[str, Any]

MAX_FILE_BYTES = 250_000_000  # a pair of 1920x1080 remap tables, as text, is about 150 MB
MAX_TEXT_BYTES = 4_000_000  # without those tables
MAX_ARRAY_BYTES = 10_000  # larger members of an npz are maps or corner lists, and are never unpacked
HEAD_BYTES = 4096
MAX_DEPTH = 16
MAX_KEYS = 2_000
MAX_YAML_VALUES = 200_000
MAX_NUMBERS = 64
PICKLED = "pickled-object"  # stands in for one, and shows in the message if it is needed

# Gives every scalar as text and builds no objects, whatever the tags say.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# The numbers of a matrix far larger than any that we need, in YAML or JSON and in XML.
_TABLE = re.compile(rb"\[[^\[\]{}:]{20000,}+(?=\])|(?<=<data)>[^<]{20000,}+")
# Two halves of a number, where a true distortion term is whole only if it is 0.
_SPLIT_DECIMAL = re.compile(r"(?<!\S)[-+]?\d+ \d*[1-9]\d*(?!\S)|(?<!\S)[-+]?[1-9] \d+[eE]")
_OST_FIELDS = {"width", "height", "cameramatrix", "distortion", "rectification", "projection"}
_MATRICES = "its two camera matrices, distortions, R and T"
# How a file that we do not read gives itself away, what it is, and the way out.
_NOT_READ = (
    (
        rb"\AMATLAB \d",
        "a MATLAB file",
        "Export the matrices with stereoParametersToOpenCV, and save them as JSON",
    ),
    (rb"\A\x80[\x02-\x05]", "a pickle, which can run code", f"Save {_MATRICES} with numpy.savez"),
    (rb"\A\x1f\x8b", "compressed with gzip", "Unpack it"),
    (
        rb'"value0"\s*:\s*{\s*"T_imu_cam"',
        "a Basalt file",
        "Calibrate with Kalibr, as pinhole-equi or -radtan",
    ),
    (rb"lensmodel['\"]\s*:\s*['\"]LENSMODEL_", "an mrcal model", "Convert it with mrcal-to-kalibr"),
)


def plain(key: object) -> str:
    return re.sub(r"[^a-z0-9]", "", str(key).lower())


def read_documents(path: Path) -> list[Document]:
    """What the file holds, told from its contents. A few formats hold a document for each camera."""
    if path.is_dir():
        return [_read_npy_folder(path)]
    if not path.is_file():
        raise CalibrationError("it is not a file" if path.exists() else "there is no such file")
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if head.startswith(b"PK"):
        return [_read_npz(path)]
    for mark, kind, way_out in _NOT_READ:
        if re.search(mark, head):
            raise CalibrationError(f"it is {kind}, and those are not read. {way_out}")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise CalibrationError(f"it is over {MAX_FILE_BYTES // 10**6} MB, too large for a calibration")
    content = _TABLE.sub(lambda table: table[0][:1], path.read_bytes())
    if len(content) > MAX_TEXT_BYTES:
        raise CalibrationError(
            f"it is too large for a calibration: over {MAX_TEXT_BYTES // 10**6} MB, not counting remap tables"
        )
    try:
        lines = content.decode("utf-8-sig").replace("\N{NO-BREAK SPACE}", " ").expandtabs(4).splitlines()
    except UnicodeDecodeError:
        raise CalibrationError("it is neither UTF-8 text nor an npz archive") from None
    text = "\n".join(line.rstrip() for line in lines if line.strip())
    if not text:
        raise CalibrationError("it is empty")
    if text.lstrip().startswith("<"):
        return [_read_xml(text.lstrip())]
    if re.search(r"(?im)^ *camera matrix$", text):
        return _read_ost(text)
    if re.search(
        r"(?im)^ *(\[left_cam_\w+\]|cam[01] *=|(k_0\d|p_rect_0\d|p[0-3]) *: *(-?\d[^\s,]* +){3})", text
    ):
        return [_read_assignments(text)]
    if re.fullmatch(r"[-+.,\deE\s]+", text):
        return [{f"p{index}": row for index, row in enumerate(text.splitlines()[:4])}]
    return _read_yaml(text)


def numbers(document: Document, key: str, shape: tuple[int, ...] = (-1,), what: str = "") -> Floats:
    """The finite numbers under `key`, however the format wraps them. Messages call them `what`."""
    what = what or key
    if plain(key) not in document:
        raise CalibrationError(f"{what} is missing")
    written = list(islice(_words(document[plain(key)]), MAX_NUMBERS + 1))
    if len(written) > MAX_NUMBERS:
        raise CalibrationError(f"{what} holds too many numbers")
    # Decimal commas give other values too many numbers, but a lens may have any of several counts.
    if re.fullmatch(r"d\d*|dist.*", plain(key)) and _SPLIT_DECIMAL.search(" ".join(written)):
        raise CalibrationError(f"{what} seems to have decimal commas; write 0.5, not 0,5")
    found = []
    for word in written:
        try:
            found.append(float(re.sub(r"(?i)\.(?=nan|inf)", "", word)))
        except ValueError:
            raise CalibrationError(f"{what} holds {word[:20]!r}, which is not a number") from None
    return checked_array(found, what, shape)


def number(document: Document, key: str, default: float | None = None) -> float:
    if default is not None and plain(key) not in document:
        return default
    return float(numbers(document, key, (1,))[0])


def words(document: Document, key: str) -> str:
    """The text under `key`, or nothing."""
    value = document.get(plain(key))
    return str(value).strip('" ')[:200] if isinstance(value, str | np.ndarray) else ""


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _words(value.get("data", list(value)))  # named parts have no order, so a name is refused
    elif isinstance(value, list | np.ndarray):
        for part in value.ravel().tolist() if isinstance(value, np.ndarray) else value:
            yield from _words(part)
    else:
        yield from (word[0] for word in re.finditer(r"[^\s,;\[\]()]+", str(value)))


def _read_npz(path: Path) -> Document:
    document: Document = {}
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist()[:MAX_KEYS]:
                if member.file_size > MAX_ARRAY_BYTES:
                    document.setdefault(plain(member.filename[:-4]), {})
                elif member.filename.endswith(".npy"):
                    with archive.open(member) as file:
                        document[plain(member.filename[:-4])] = _read_array(file)
    except zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, SyntaxError, TokenError:
        raise CalibrationError("it is a damaged npz archive") from None
    if document and all(isinstance(value, str) for value in document.values()):
        raise CalibrationError("it holds only pickled objects, which are never loaded: they can run code")
    return document


def _read_npy_folder(folder: Path) -> Document:
    """Each file's name is its key."""
    document: Document = {}
    arrays = (path for path in folder.iterdir() if path.suffix.lower() == ".npy" and path.name[0] != ".")
    for path in sorted(islice(filter(Path.is_file, arrays), MAX_KEYS + 1)):
        try:
            with path.open("rb") as file:
                document[plain(path.stem)] = (
                    _read_array(file) if path.stat().st_size <= MAX_ARRAY_BYTES else {}
                )
        except EOFError, ValueError, SyntaxError, TokenError:
            raise CalibrationError(f"{path.name} is damaged") from None
    if not document:
        raise CalibrationError("it is not a file, nor a folder of .npy files")
    return document


def _read_array(file: Any) -> Any:
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, fortran_order, dtype = read_header(file)
    if dtype.hasobject:
        return PICKLED
    # Sized by the bytes present, so that a false header cannot claim gigabytes.
    return np.frombuffer(file.read(), dtype).reshape(shape, order="F" if fortran_order else "C")


def _read_xml(text: str) -> Document:
    def convert(element: ElementTree.Element, depth: int) -> Any:
        _check_depth(depth)
        if not len(element):
            return (element.text or "").strip()
        if element[0].tag == "_":
            return [convert(child, depth + 1) for child in element]
        return {plain(child.tag): convert(child, depth + 1) for child in element}

    if "<!DOCTYPE" in text:
        raise CalibrationError("it is XML with a DOCTYPE, which OpenCV never writes")
    try:
        document = convert(ElementTree.fromstring(text), 0)
    except ElementTree.ParseError as error:
        raise CalibrationError(f"its XML is broken ({error})") from None
    return document if isinstance(document, dict) else {}


def _read_yaml(text: str) -> list[Document]:
    # OpenCV's directive and its escaped apostrophe are not YAML, nor is a key with no space after the colon.
    text = re.sub(r"\\(.)", lambda escape: "'" if escape[1] == "'" else escape[0], text)
    text = re.sub(r"(?i)\\u(?=d[89a-f])", "", text)  # nor are the halves in which JSON writes an emoji
    text = re.sub(r"(?im)^ *%YAML.*", "", text)
    text = re.sub(r"(?m)^( *[A-Za-z_][\w.]*):(?=[^\s])", r"\1: ", text)
    converted = 0  # aliases can multiply a small file

    def convert(value: Any, depth: int) -> Any:
        nonlocal converted
        _check_depth(depth)
        converted += 1
        _check_count(converted)
        if isinstance(value, dict) and value.keys() == {"args", "state"}:
            return PICKLED  # an array as yaml.dump writes it
        if isinstance(value, dict):
            return {plain(key): convert(part, depth + 1) for key, part in value.items()}
        return [convert(part, depth + 1) for part in value] if isinstance(value, list) else value

    try:
        depth = 0
        # The C loader recurses without a limit, so look at the nesting first.
        for count, event in enumerate(yaml.parse(text, _LOADER)):
            _check_count(count)
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            _check_depth(depth)
        return [convert(part, 0) for part in yaml.load_all(text, _LOADER) if isinstance(part, dict)]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        near = "".join(text.splitlines()[mark.line : mark.line + 1]).strip()[:40] if mark else ""
        raise CalibrationError(
            f"its YAML is broken near {near!r}" if near else "its YAML is broken"
        ) from None


def _read_assignments(text: str) -> Document:
    """Lines of `key = value` or `key: value`, under optional [sections]."""
    document: Document = {}
    section = document
    for line in text.splitlines():
        line = line.partition("#")[0].strip()
        if line.startswith("["):
            section = document[plain(line)] = {}
        elif len(parts := re.split("[=:]", line, maxsplit=1)) == 2:
            section[plain(parts[0])] = parts[1].strip('" ')
    return document


def _read_ost(text: str) -> list[Document]:
    """ROS's ost.txt: each value under its heading, one camera after the other."""
    documents: list[Document] = []
    values: list[str] = []
    for line in text.splitlines():
        heading = plain(line)
        if heading == "image":
            documents.append({})
        if heading in _OST_FIELDS and documents:
            values = documents[-1][heading] = []
        elif not line.lstrip().startswith(("#", "[")):
            values.append(line)
        elif line.lstrip().startswith("["):
            values = []
    return documents


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise CalibrationError(f"it is nested more than {MAX_DEPTH} levels deep")


def _check_count(count: int) -> None:
    if count > MAX_YAML_VALUES:
        raise CalibrationError("it holds too many values for a calibration")
