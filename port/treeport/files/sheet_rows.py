"""The rows of an Excel sheet, as the text that a CSV file would hold."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from treeport.errors import InputError
from treeport.files.limits import MAX_TABLE_BYTES, check_limit
from treeport.files.messages import listing, quoted
from treeport.files.saved import value_text
from treeport.files.table import ReadOptions, name_key
from treeport.files.text_rows import Row

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_AS_TYPED: dict[str, Any] = {"header": None, "dtype": object, "keep_default_na": False}


def sheet_rows(path: Path, options: ReadOptions) -> Iterator[Row]:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        check_limit(unpacked, MAX_TABLE_BYTES, "bytes once unpacked")
        with warnings.catch_warnings(), pd.ExcelFile(path, engine="openpyxl") as book:
            warnings.simplefilter("ignore")  # About styles and other parts that hold no data.
            frame = book.parse(_choose_sheet(book, options.sheet), **_AS_TYPED)
    except (InputError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:  # openpyxl passes on whatever zipfile and the XML parser raise.
        raise InputError(f"this is not an .xlsx workbook, or it is damaged ({error})") from error
    for number, values in enumerate(frame.to_numpy(), 1):
        cells = [_cell_text(value, options.decimal or ".") for value in values]
        if number > options.skip and any(map(str.strip, cells)):
            yield number, cells


def _choose_sheet(book: pd.ExcelFile, wanted: str | None) -> str:
    names = [str(name) for name in book.sheet_names]
    if wanted is not None:
        for name in names:
            if name_key(name) == name_key(wanted):
                return name
        raise InputError(f"there is no sheet {quoted(wanted)}; the sheets are {listing(names)}")
    visible = [name for name in names if book.book[name].sheet_state == "visible"]
    if len(visible) == 1:
        return visible[0]
    tables = [name for name in visible if min(book.parse(name, nrows=50, **_AS_TYPED).shape) > 1]
    if len(tables) > 1:
        raise InputError(f"several sheets hold a table: {listing(tables)}. Choose one with --sheet")
    return (tables or names)[0]


def _cell_text(value: Any, decimal: str) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    text = value_text(value)
    if isinstance(value, float):  # Unlike typed text, a true 1.234 cannot mean thousands.
        return text.replace(".", decimal) + ("0" if _LIKE_THOUSANDS.fullmatch(text) else "")
    return text
