"""CSV downloads that a spreadsheet opens as text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

Batch = Iterable[Sequence[object]]
# Where the list separator is a semicolon or a tab, a cell also starts after one, and after a line break.
FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \"]{0,99}[=+\-@\uff1d\uff0b\uff0d\uff20])|^(?=\s)")


def csv_download(filename: str, header: Sequence[str], batches: Iterable[Batch]) -> StreamingHttpResponse:
    def chunks() -> Iterator[str]:
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        yield "\N{BYTE ORDER MARK}" + _lines([header])
        yield from map(_lines, batches)

    headers = {"Content-Disposition": content_disposition_header(True, filename) or ""}
    return StreamingHttpResponse(chunks(), content_type="text/csv; charset=utf-8", headers=headers)


def _lines(rows: Batch) -> str:
    out = io.StringIO()
    csv.writer(out).writerows([FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in r] for r in rows)
    return out.getvalue()
