"""Valid JavaScript, TypeScript and Flow that the tree-sitter grammars reject."""

import re

_GAP = re.compile(
    rb"""(?P<blank>
          (?<=export\ )type(?=\s+\*)
        | (?<=[\w)])<(?:=>|[^<>`]|<[^<>`]{0,300}+>){1,2000}+>(?=`|\?\.\()  # type arguments of a tag or of `?.(`
        | (?:(?<=<)|(?<=,\ ))(?:in\ out|in|out)(?=\ [A-Z])                 # variance
        | \.\.\.(?=,?\s*\})                                                # Flow's inexact object
        | (?<=:\ )\?(?=\()                                                 # Flow's optional function
        )
      | (?P<imported>\bimport\(['"][^'"\n]*+['"]\))(?=\.[A-Z])             # a type from another module
      | (?P<keyword>\busing(?=\ *[=.(),;]) | \b(?:in|as|abstract|instanceof)(?=\??:))""",
    re.VERBOSE,
)


def mask(source: bytes) -> bytes:
    """Blank out type syntax, and respell keywords that are used as names. Every byte keeps its offset."""

    def replacement(gap: re.Match[bytes]) -> bytes:
        if gap.lastgroup == "keyword":
            return gap[0].upper()
        return (b"_" if gap.lastgroup == "imported" else b"").ljust(len(gap[0]))

    return _GAP.sub(replacement, source)
