"""Folders cross the sandbox's wall as tar streams, so the host never opens a path that untrusted code made."""

import io
import tarfile
from contextlib import suppress
from typing import IO

from skills.folders import EXECUTABLE, REGULAR, SYMLINK, File, Folder


def pack(folder: Folder, target: IO[bytes]) -> None:
    with tarfile.open(fileobj=target, mode="w") as archive:
        for path, file in folder.items():
            member = tarfile.TarInfo(path)
            if file.mode == SYMLINK:
                member.type, member.linkname = tarfile.SYMTYPE, file.data.decode(errors="replace")
            else:
                member.size, member.mode = len(file.data), 0o755 if file.mode == EXECUTABLE else 0o644
            archive.addfile(member, io.BytesIO(file.data))


def unpack(data: bytes) -> Folder:
    """The files and links in `data`, as far as it can be read: the command may have been ended half way."""
    folder: Folder = {}
    with suppress(tarfile.TarError, ValueError), tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        for member in archive:
            path = member.name.removeprefix("./").encode(errors="replace").decode()
            if member.issym():
                folder[path] = File(member.linkname.encode(errors="replace"), SYMLINK)
            elif member.isfile() and not member.issparse():
                content = data[member.offset_data : member.offset_data + member.size]
                folder[path] = File(content, EXECUTABLE if member.mode & 0o100 else REGULAR)
    return folder
