"""Folders as zip archives."""

import io
import zipfile

from skills.folders import SYMLINK, Folder

UNIX = 3
# A link has no permission bits in git, but needs them once unpacked on macOS.
UNIX_MODES = {SYMLINK: 0o120777}


def write_zip(folder: Folder) -> bytes:
    """Exact bytes, executable bits and links. The same folder always gives the same archive."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        add_folder(archive, folder)
    return buffer.getvalue()


def add_folder(archive: zipfile.ZipFile, folder: Folder) -> None:
    for path, file in sorted(folder.items()):
        info = zipfile.ZipInfo(path)
        info.create_system = UNIX
        info.external_attr = UNIX_MODES.get(file.mode, int(file.mode, 8)) << 16
        archive.writestr(info, file.data, zipfile.ZIP_DEFLATED)
