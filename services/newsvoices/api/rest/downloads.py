"""Tables as files."""

from itertools import chain
from typing import Any

from fastapi import Request
from fastapi.responses import StreamingResponse

from newsvoices.api.params import FileFormat
from newsvoices.indicators.exports import Table

_MEDIA_TYPES: dict[FileFormat, str] = {"csv": "text/csv", "jsonl": "application/jsonl"}

FILES: dict[int | str, dict[str, Any]] = {200: {"content": {kind: {} for kind in _MEDIA_TYPES.values()}}}


def download(request: Request, table: Table, name: str, format: FileFormat) -> StreamingResponse:
    """Streams a table. A CSV file that a browser saves starts with the mark by which Excel knows UTF-8."""
    mark = "\ufeff" if "text/html" in request.headers.get("accept", "") else ""
    return StreamingResponse(
        chain([mark], table.csv()) if format == "csv" else table.jsonl(),
        media_type=_MEDIA_TYPES[format],
        headers={"Content-Disposition": f'attachment; filename="{name}.{format}"'},
    )
