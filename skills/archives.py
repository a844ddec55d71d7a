"""Files into and out of zip archives, with their modes."""

import io
import stat
import zipfile

from skills.folders import EXECUTABLE, REGULAR, SYMLINK, File, Folder

UNIX = 3
# A link has no permission bits in git, but needs them once unpacked on macOS.
UNIX_MODES = {SYMLINK: 0o120777}
# The other methods cannot be unpacked a little at a time, so a bomb could hide in them.
SAFE_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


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


def read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> File:
    with archive.open(info) as member:
        # With a size, reading stops there even if the entry understates what it holds; its checksum then fails.
        return File(member.read(info.file_size + 1), git_mode(info.external_attr >> 16))


def git_mode(unix_mode: int) -> str:
    return SYMLINK if stat.S_ISLNK(unix_mode) else EXECUTABLE if unix_mode & stat.S_IXUSR else REGULAR
