import io
import warnings
import zipfile


def make_zip(files, method=zipfile.ZIP_DEFLATED, modes=None):
    """`files` is a dict or a list of pairs. A name given as bytes is written as it is, without the UTF-8 flag."""
    buffer, spellings = io.BytesIO(), {}
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items() if isinstance(files, dict) else files:
            if isinstance(name, bytes):
                stand_in = chr(ord("Q") + len(spellings)) * len(name)
                spellings[stand_in.encode()], name = name, stand_in
            info = zipfile.ZipInfo(name)
            info.external_attr = (modes or {}).get(name, 0) << 16
            archive.writestr(info, data, method)
    data = buffer.getvalue()
    for stand_in, spelling in spellings.items():
        data = data.replace(stand_in, spelling)
    return data
