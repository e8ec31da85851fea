"""The one place where a file of any supported kind becomes code."""

from varmisuse.syntax.embedded.document import Document
from varmisuse.syntax.embedded.kinds import is_component, is_notebook, size_limit, suffix_of
from varmisuse.syntax.javascript.table import JAVASCRIPT
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.source import check_size, decode, is_source


def open_document(path: str, data: bytes, *, is_decoded: bool = False) -> Document | None:
    """Return the code in a file, or None if it holds none in a language that we read.

    `is_decoded` says that `data` is UTF-8, whatever its coding comment says, as an editor's buffer is.
    Raises `VarmisuseError` if the file is too large, or cannot be decoded.
    """
    # The readers of notebooks and components are imported late, as most scans need neither.
    if is_notebook(path):
        from varmisuse.syntax.embedded.notebook import read_notebook

        check_size(data, size_limit(path))
        return read_notebook(data)

    language = JAVASCRIPT if is_component(path) else language_of(path, data)
    if language is None or not is_source(data):
        return None
    check_size(data, size_limit(path))
    text = decode(data, language, "utf-8-sig" if is_decoded else None)
    if is_component(path):
        from varmisuse.syntax.embedded.component import read_component

        return read_component(text, is_svelte=suffix_of(path) == ".svelte")
    return Document(text, language, "utf-8" if is_decoded else language.encoding(data))
