"""The one place where a file of any supported kind becomes code."""

from varmisuse.syntax.embedded.document import Document
from varmisuse.syntax.embedded.kinds import is_notebook, size_limit
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.source import check_size, decode, is_source


def open_document(path: str, data: bytes, *, is_decoded: bool = False) -> Document | None:
    """Return the code in a file, or None if it holds none in a language that we read.

    `is_decoded` says that `data` is UTF-8, whatever its coding comment says, as an editor's buffer is.
    Raises `VarmisuseError` if the file is too large, or cannot be decoded.
    """
    if is_notebook(path):
        from varmisuse.syntax.embedded.notebook import read_notebook

        check_size(data, size_limit(path))
        return read_notebook(data)

    language = language_of(path, data)
    if language is None or not is_source(data):
        return None
    check_size(data, size_limit(path))
    if is_decoded:
        return Document(decode(data, language, "utf-8-sig"), language)
    text = decode(data, language)
    return Document(text, language, language.encoding(data))
