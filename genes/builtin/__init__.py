"""The skill templates that ship with Skillgene, one folder each."""

import re
from pathlib import Path

from skills.errors import NotFound
from skills.folders import MAIN_FILE, File, Folder

FOLDER = Path(__file__).parent
# A skill made from a template has this source, followed by the template's name.
SOURCE_PREFIX = "builtin:"


def template_names() -> list[str]:
    return sorted(main.parent.name for main in FOLDER.glob(f"*/{MAIN_FILE}"))


def template_folder(template: str, name: str = "") -> Folder:
    """The template's files, as those of a skill called `name`."""
    if template not in template_names():
        raise NotFound(f"There is no template {template!r}.")
    root = FOLDER / template
    files = (file for file in root.rglob("[!.]*") if file.is_file())
    folder = {file.relative_to(root).as_posix(): File(file.read_bytes()) for file in files}
    line = f"name: {name or template}".encode()
    folder[MAIN_FILE] = File(re.sub(rb"(?m)^name: [^\r\n]*", lambda _: line, folder[MAIN_FILE].data, count=1))
    return folder
