"""Read URDF's XML, expanding xacro, so that every complaint names its place."""

import codecs
import io
import math
from contextlib import redirect_stderr
from pathlib import Path
from threading import Lock
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from dependency_explorer.errors import InputError
from dependency_explorer.scene.resources import package_folders

_LINE = " line"  # No XML attribute can have this name.
_xacro_in_use = Lock()  # xacro keeps its state in globals, and nodes load scenes in threads.


def parse_xml(text: str | bytes, folder: Path | None, file: Path | None = None) -> Element:
    if isinstance(text, bytes):
        text = text.removeprefix(codecs.BOM_UTF8)
    root = _parse(text, numbered=True)
    if "xmlns:xacro" in root.attrib or any(e.tag.startswith("xacro:") for e in root.iter()):
        return _parse(_expand_xacro(text, folder, file), numbered=False)
    return root


def complaint(element: Element, problem: object) -> InputError:
    line = f"line {element.get(_LINE)}, " if _LINE in element.attrib else ""
    name = f" {element.get('name')!r}" if "name" in element.attrib else ""
    return InputError(f"{line}<{element.tag}>{name}: {problem}")


def attribute(element: Element, key: str) -> str:
    if not element.get(key):
        raise complaint(element, f"needs {key}=")
    return element.attrib[key]


def child(element: Element, tag: str) -> Element:
    if (found := element.find(tag)) is None:
        raise complaint(element, f"needs a <{tag}>")
    return found


def numbers(element: Element | None, key: str, default: tuple[float, ...]) -> tuple[float, ...]:
    """As many numbers as `default` has."""
    if element is None or not element.get(key, "").strip():
        return default
    text = element.attrib[key]
    try:
        values = tuple(float(word) for word in text.replace(", ", " ").split())
    except ValueError:
        values = ()
    if len(values) != len(default) or not all(map(math.isfinite, values)):
        example = " ".join(["0.5"] * len(default))
        raise complaint(element, f'{key}="{text}" should look like {key}="{example}"')
    return values


def number(element: Element | None, key: str, default: float = 0.0) -> float:
    return numbers(element, key, (default,))[0]


def _parse(text: str | bytes, numbered: bool) -> Element:
    # Without namespaces, as ROS reads it: Gazebo tags often use prefixes that nobody declared.
    parser, builder = expat.ParserCreate(), TreeBuilder()
    skipped = len(text[: len(text) - len(text.lstrip()) + 1].splitlines()) - 1

    def start(tag: str, attributes: dict[str, str]) -> None:
        line = {_LINE: str(parser.CurrentLineNumber + skipped)} if numbered else {}
        builder.start(tag, attributes | line)

    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        line, problem = error.lineno + max(skipped, 0), expat.ErrorString(error.code)
        raise InputError(f"line {line}: not valid XML ({problem})") from error
    except (LookupError, ValueError) as error:
        raise InputError(f"line 1: {error}; save the file as UTF-8") from error
    return builder.close()


def _expand_xacro(text: str | bytes, folder: Path | None, file: Path | None) -> str:
    from unittest.mock import patch  # Slow to import, like xacro.

    import xacro
    from xacro import substitution_args

    def find(package: str) -> str:
        # xacro's own lookup needs a sourced ROS. Meshes of an absent package count as missing.
        found = next((path for path in package_folders(package, folder) if path.is_dir()), None)
        return str(found) if found else f"package://{package}"

    try:
        with (
            _xacro_in_use,
            patch.object(substitution_args, "_eval_find", find),
            redirect_stderr(io.StringIO()),
        ):
            xacro.init_stacks(str(file or (folder or Path()) / "robot.urdf.xacro"))
            document = xacro.parse(
                io.BytesIO(data) if isinstance(data := text.lstrip(), bytes) else data
            )
            xacro.process_doc(document)
    except Exception as error:  # Expressions in the file can raise anything.
        raise InputError(f"xacro failed: {' '.join(str(error).split())}") from error
    return str(document.toxml())
