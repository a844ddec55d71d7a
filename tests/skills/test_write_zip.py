import io
import stat
import zipfile

from skills.archives import write_zip
from skills.folders import EXECUTABLE, SYMLINK, File

FOLDER = {"SKILL.md": File(b"a\r\n"), "脚本/run.sh": File(b"\xff\0", EXECUTABLE), "link": File(b"SKILL.md", SYMLINK)}


def test_a_zip_keeps_bytes_modes_and_links():
    with zipfile.ZipFile(io.BytesIO(write_zip(FOLDER))) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {p: f.data for p, f in FOLDER.items()}
        modes = [stat.filemode(archive.getinfo(path).external_attr >> 16) for path in FOLDER]
        assert {info.date_time for info in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}
    assert modes == ["-rw-r--r--", "-rwxr-xr-x", "lrwxrwxrwx"]


def test_the_order_of_files_does_not_change_the_archive():
    assert write_zip(FOLDER) == write_zip(dict(reversed(FOLDER.items())))
