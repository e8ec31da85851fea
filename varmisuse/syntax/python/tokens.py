"""Python's tokens."""

from varmisuse.syntax.lexicon import BRACKETS, CODE, NEW_LINE, NUMBER, Lexicon, Token, name, quoted

_QUOTES = ("'''", '"""', "'", '"')
_KEYWORDS = """False None True and as assert async await break class continue def del elif else except finally for from
    global if import in is lambda nonlocal not or pass raise return try while with yield"""

_CODE = (
    NEW_LINE,
    Token(r"#.*", None),
    *(Token(rf"(?i:[ft]r?|r[ft]){quote}", "formatted string", push=quote) for quote in _QUOTES),
    Token(rf"(?i:[rbu]{{0,2}})(?:{'|'.join(map(quoted, _QUOTES))})", "string"),
    name(),
    NUMBER,
    *BRACKETS,
    Token(r"\.\.\.|->|(?:\*\*|//|<<|>>|[-+*/%&|^<>=!:@])=?|[.,;~]"),
)
# Between the braces of a formatted string. A mistake there ends with its line.
_FIELD = (
    Token(r"}", pops=True),
    Token(r"(?=\n)", None, pops=True),
    Token(r"!(?!=)\w*|:[^{}\n]*|[)\]]", None),
    *_CODE,
)


def _formatted_string(quote: str) -> tuple[Token, ...]:
    return (
        Token(quote, "string", pops=True),
        *([Token(r"(?=\n)", None, pops=True)] if len(quote) == 1 else []),
        Token(rf"[^\\{{\n{quote[0]}]+|\{{\{{|\\N\{{[^}}\n]*|\\[^{{]", None),
        Token(r"\{", push="field"),
    )


LEXICON = Lexicon(
    frozenset(_KEYWORDS.split()), {CODE: _CODE, "field": _FIELD} | {q: _formatted_string(q) for q in _QUOTES}
)
