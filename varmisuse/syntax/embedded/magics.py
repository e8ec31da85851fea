"""IPython's additions to Python, within a cell."""

import re

from varmisuse.syntax.lexicon import CLOSERS, LINE, OPENERS, scan
from varmisuse.syntax.python.tokens import LEXICON

# IPython's line magics and shell aliases, and a few from common extensions. All of them work without their `%`.
_LINE_MAGICS = """
    aimport alias alias_magic autoawait autocall autoindent automagic autoreload autosave bookmark cat cd clear
    code_wrap colors conda config connect_info copy cp ddir debug dhist dirs doctest_mode dotenv echo ed edit env gui
    hist history killbgscripts ldir less lf lk ll load load_ext loadpy logoff logon logstart logstate logstop lprun ls
    lsmagic lx macro magic mamba man matplotlib memit micromamba mkdir more mprun mv notebook page pastebin pdb pdef
    pdoc pfile pinfo pinfo2 pip popd pprint precision prun psearch psource pushd pwd pycat pylab qtconsole quickref
    recall rehashx reload_ext ren rep rerun reset reset_selective rm rmdir run save sc set_env store sx system tb
    tensorboard tensorflow_version time timeit unalias unload_ext uv watermark who who_ls whos xdel xmode
"""
LINE_MAGICS = frozenset(_LINE_MAGICS.split())

_REST_OF_LINE = r"(?:\\\n|[^\n])*+"
_TARGETS = r"(?:[\w.,:*()\ ]++|\[[^\]\n]*+\])++"  # of an assignment
_COMPOUND = r"(?:async|class|def|for|if|try|while|with)\b"
# What can follow a magic without its `%`, and in Python does not follow a variable: not `time - start` or `run (x)`.
_ARGUMENT = r"""
    (?!(?:and|for|if|in|is|not|or)\b) [\w~"'${\\]
  | \.(?![^\W\d]\w*+[(=\ ])
  | (?:[-/]++|\*++)(?![=\ ])
"""
_MAGIC = re.compile(
    rf"""^[ \t]*+(?:
        (?P<prefix> %time\ ++ ) (?!{_COMPOUND}) (?=\w)  # the statement that follows is kept
      | (?:{_TARGETS} = \ *+)? (?P<escaped> [%!] {_REST_OF_LINE} )
      | (?P<help> \? {_REST_OF_LINE} | [\w.*\[\]]++ \?++ [ \t]*+ $ )
      | (?P<automagic> (?:{"|".join(sorted(LINE_MAGICS))}) [ \t]++ (?:{_ARGUMENT}) {_REST_OF_LINE} )
    )""",
    re.VERBOSE | re.MULTILINE,
)


def mask_magics(cell: str) -> tuple[str, list[str]]:
    """Turn a cell's magics, shell commands and help requests into harmless Python. The rest keeps its position.

    Return the cell, and what was taken out of it.
    """
    if not _MAGIC.search(cell):
        return cell, []
    pieces = []
    magics = []
    copied = position = 0
    while position < len(cell):
        magic = _MAGIC.match(cell, position)
        if magic and magic.lastgroup:
            start, position = magic.span(magic.lastgroup)
            stand_in = "0;" if magic.lastgroup == "prefix" else "0"
            pieces += [cell[copied:start], stand_in, blanked(cell[start + len(stand_in) : position])]
            magics.append(magic[magic.lastgroup])
            copied = position
        position = _logical_line_end(cell, position)
    pieces.append(cell[copied:])
    return "".join(pieces), magics


def blanked(text: str) -> str:
    """Return a space for each character but the line ends."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _logical_line_end(text: str, start: int) -> int:
    """Return the offset after the next line break that no bracket, string or backslash holds open."""
    depth = 0
    end_of_code = start
    for token_type, word, offset in scan(text, LEXICON, start):
        if token_type in OPENERS:
            depth += 1
        elif token_type in CLOSERS:
            depth -= 1
        elif token_type is LINE and depth <= 0:
            is_continued = text[end_of_code:offset].strip() == "\\"  # a backslash that ends a comment does not count
            if not is_continued:
                return offset + 1
        end_of_code = offset + len(word)
    return len(text)
