"""Whether a file's header says that a program wrote it.

Generators write a short statement about the file itself. The same words within a sentence about something else are
prose, so the header is cut into sentences, and a marker has to start one.
"""

import re
from collections.abc import Iterator

_FIRST_LINES = 10  # in which a marker may follow code
_MOST_LINES = 40  # of comments at the top, since a licence may come first
_LONGEST_LINE = 300
_LONGEST_HEADER = 4000

_COMMENT_OPENER = re.compile(r"""#+!?|//+!?|/\*+!?|[rRuU]?(?P<quotes>\"\"\"|''')""")
_PROLOGUE = re.compile(r"""$|["']use \w+["']|from __future__ """)
_DECORATION = " \t*/#=!-~<>|\"'"
_SENTENCE_END = re.compile(r"(?<=[\w)'\"`])(?:[.!]+\s+|\s+(?:--?|—|–|â\x80[\x93\x94])\s+|;\s+)")
# Words that run on into the next line, unlike a directive or a copyright.
_UNFINISHED = re.compile(r"(?!\S+:|@|copyright|eslint|prettier|global ).* [^\W\d]+[,:]?", re.IGNORECASE)

_TAG = re.compile(r"@generated(?:$|\W*$|:| (?:by|from|with|using|SignedSource)\b)")
_CLAIM = re.compile(
    r"""(?:(?:note|warning|attention|caution|important|@file\w*)\W+)?
        (?: (?P<this>this\ (?:source\ )?(?:file|code|module)\ (?:is\ |was\ |has\ been\ |(?=auto))
                   | this\ is\ an?\ (?=\S*(?:\ \S+)?generated\ (?:source\ )?(?:file|code|module)\b))
          | (?:file|form\ implementation)\ (?:is\ |was\ )?
          | (?P<vague>(?:code|it)\ (?:is\ |was\ )?) )?
        (?P<auto>auto(?:matically)?[-\ ]?|machine[-\ ])?@?generated\b(?:\ automatically)?(?P<rest>.*)""",
    re.IGNORECASE | re.VERBOSE,
)
_WARNING = re.compile(
    r"""(?:^|[,:(]\ ?)(?:please\ )?(?:do\ not|don't)\ (?:edit|modify)
        (?:$|[^\w\ ]|\ (?:this|it|by\ hand|manually|directly|the\ class|unless)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_TAKEN_OVER = re.compile(
    r"\b(?:then|since|later|now|and) (?:been )?(?:hand.|manually )?(?:edited|modified|maintained)\b|\bfree to edit\b",
    re.IGNORECASE,
)

# What follows the word "generated".
_GOES_ON_AS_PROSE = re.compile(
    r"^-\w|\b(?:is|are|was|were|has|have|must|should|can|may|when|whenever|each|every)\b|, (?:the|these|this|they|we)\b"
)
_NOTHING_MORE = re.compile(r"(?: file| code)?\W*", re.IGNORECASE)
_BY_A_PROGRAM = re.compile(
    r"""(?i:\ file|\ code)?
        (?: \ (?i:by)\ (?!hand\b)\S+$
          | \ (?i:by)\ (?!(?i:the|an?|our|each|this)\ )\S*[A-Z\d./_`:-]
          | \ (?i:by)\ (?!(?:the|an?)\ )\S+\ (?:v?\d|\S+[./_:-]\S+$)
          | \ (?i:by)\ (?:\S+\ ){0,5}(?i:compiler|generator|plugin|script|tool)\b(?!\ [a-z]+\ [a-z]+\ [a-z])
          | \ (?i:from)\ (?:reading\ ui\ file|\S+[./]\S+(?:$|\ (?i:by|with)\b)) )""",
    re.VERBOSE,
)


def is_generated(text: str) -> bool:
    """Return whether the header of a text with `\\n` line ends has a generator's marker."""
    head = text[:_LONGEST_HEADER]
    if "generated" not in head.lower():
        return False
    top_lines, other_lines = _header(head)
    sentences = list(_sentences(top_lines))
    others = list(_sentences(other_lines))
    if any(_TAG.match(sentence) for sentence in sentences + others):
        return True
    has_warning = any(_WARNING.search(sentence) for sentence in sentences + others)
    if has_warning:
        # These count only now. Tools that start a file for its owner sign in the docstring, and a comment below
        # some code may be about one table.
        sentences += others
    elif any(_TAKEN_OVER.search(sentence) for sentence in sentences):
        return False
    return any(_is_claim(sentence, has_warning) for sentence in sentences)


def _is_claim(sentence: str, has_warning: bool) -> bool:
    """Return whether a sentence says that this file is generated."""
    claim = _CLAIM.match(sentence)
    if not claim:
        return False
    rest = claim["rest"]
    if claim["this"]:
        return not rest.startswith(" by hand")
    if _GOES_ON_AS_PROSE.search(rest):
        return False
    if has_warning:
        return True
    if claim["vague"] and not claim["auto"]:
        return False
    if _NOTHING_MORE.fullmatch(rest):
        return bool(claim["auto"]) or "file" in rest.lower()
    return bool(_BY_A_PROGRAM.match(rest))


def _header(head: str) -> tuple[list[str], list[str]]:
    """Return the lines of the comments at the top, and those of the docstring and of the next few comments."""
    top: list[str] = []
    other: list[str] = []
    closer = ""  # of the block comment or the docstring that is open
    has_code = False
    for number, whole_line in enumerate(head.lstrip("\ufeff\xef\xbb\xbf").split("\n")[:_MOST_LINES]):
        if has_code and number >= _FIRST_LINES:
            break
        line = whole_line[:_LONGEST_LINE] if has_code else whole_line[:_LONGEST_LINE].lstrip()
        if not closer:
            opener = _COMMENT_OPENER.match(line)
            if not opener or (opener["quotes"] and has_code):
                has_code = has_code or not _PROLOGUE.match(line)
                (other if has_code else top).append("")
                continue
            line = line[opener.end() :]
            closer = opener["quotes"] or ("*/" if opener[0].startswith("/*") else "")
            if closer:
                top.append("")
        lines = top if closer in ("", "*/") and not has_code else other
        if closer and closer in line:
            lines += [line.partition(closer)[0], ""]
            closer = ""
        else:
            lines.append(line)
    return top, other


def _sentences(lines: list[str]) -> Iterator[str]:
    """Join the lines that a sentence is wrapped over, and cut where one ends."""
    paragraphs = [""]
    previous = ""
    for decorated in lines:
        line = " ".join(decorated.split()).strip(_DECORATION)
        starts_anew = line[:1].isupper() or line.startswith("@generated SignedSource")
        if line and _UNFINISHED.fullmatch(previous) and (not starts_anew or previous.endswith(":")):
            paragraphs[-1] += f" {line}"
        else:
            paragraphs.append(line)
        previous = "" if decorated.rstrip().endswith("!") else line
    for paragraph in paragraphs:
        for sentence in _SENTENCE_END.split(paragraph):
            yield sentence.strip(_DECORATION).removesuffix(".")
