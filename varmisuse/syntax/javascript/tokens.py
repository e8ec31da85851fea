"""The tokens of JavaScript and TypeScript."""

from varmisuse.syntax.lexicon import BRACKETS, CODE, NEW_LINE, NUMBER, Lexicon, Token, name, quoted

_KEYWORDS = """as async await break case catch class const continue debugger declare default delete do else enum export
    extends false finally for function if implements import in instanceof interface keyof let new null of private
    protected public readonly return satisfies static super switch this throw true try typeof undefined var void while
    with yield"""

_COMMENT = Token(r"//.*|\A#!.*|/\*(?s:.*?)(?:\*/|\Z)", None)
_CODE = (
    NEW_LINE,
    _COMMENT,
    name("$#"),
    *BRACKETS,
    Token("|".join(map(quoted, "'\"")), "string"),
    Token("`", "template", push="template"),
    Token(r"/(?:[^\\/\[\n]|\\.?|\[(?:[^\\\]\n]|\\.?)*+\]?)*+/?\w*", "regex", leading=True),
    NUMBER,
    Token(r"\.\.\.|\?\.|=>|\+\+|--|[=!]==|(?:\*\*|&&|\|\||\?\?|<<|[-+*/%&|^<>=!])=?|[.,;:?~@]"),
)
_TEMPLATE = (Token("`", "string", pops=True), Token(r"\$\{", push=CODE), Token(r"[^\\`$]+|\\(?s:.)", None))

# `<T,>(x) =>` and `<T>(x) =>` begin like elements, so whatever cannot stand in one leaves it.
_TAG = (
    NEW_LINE,
    _COMMENT,
    Token(r"[,;()}]|extends\s", None, pops=True),
    name("$"),
    Token(r"\"[^\"]*\"?|'[^']*'?", "string"),
    Token(r"\{", push=CODE),
    Token(r"/>", pops=True),
    Token(r">", "tag end", pops=True, push="children"),
    Token(r"<[^>\n]*>?", None),
    Token(r"[.=-]"),
)
_CHILDREN = (
    NEW_LINE,
    Token(r"</", pops=True, push="closing tag"),
    Token(r"<", "tag", push="tag"),
    Token(r"\{", push=CODE),
    Token(r"(?=[>}])", None, pops=True),
    Token(r"[^<>{}\n]+", None),
)
_CLOSING_TAG = (name("$"), Token(r"\."), Token(r">|(?=\n)", "/>", pops=True))

WITHOUT_JSX = Lexicon(frozenset(_KEYWORDS.split()), {CODE: _CODE, "template": _TEMPLATE})
WITH_JSX = Lexicon(
    WITHOUT_JSX.keywords,
    {
        CODE: (Token(r"<(?=[\w$>])", "tag", push="tag", leading=True), *_CODE),
        "template": _TEMPLATE,
        "tag": _TAG,
        "children": _CHILDREN,
        "closing tag": _CLOSING_TAG,
    },
)
