import numpy as np
import pytest
from helpers import ROOT, STDLIB
from hypothesis import given
from hypothesis import strategies as st

from varmisuse.complete.cursor import cursor_after
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.tokens import tokenize
from varmisuse.training.evaluation.completion import reads_in_functions

SCRIPT = """\
#!/usr/bin/env node
const half = total / count / 2, pattern = /["'`/]+[/]/gi; // don't
/* a `comment` */ export class Box<T> extends Base { #size = 1.5e3; }
const view = (items) => (
  <ul data-id="it's" {...rest}>
    Don't {items.map((item) => <Row.Cell key={`${item?.id}: ${`${deep}`}`} />)} stop
  </ul>
);
const same = <T,>(value: T) => promise.catch(value), $other = 'a\\'b';
"""
FORMATTED = """\
text = f"{first!r:>{width}} {{not}} \\N{DASH} {items['key']:#x}" + rb'raw\\'' + f'''
{second} it's''' if é else 0x1F  # it's
"""
SAMPLES = [("a.tsx", SCRIPT), ("a.py", FORMATTED), ("a.py", (STDLIB / "fnmatch.py").read_text())]
SAMPLES += [(path.name, path.read_text()) for path in sorted((ROOT / "examples").glob("*.[pjt][ys]"))]


def names(filename, text):
    tokens = tokenize(text, language_of(filename))
    return " ".join(list(tokens.strings)[name] for name in tokens.names if name)


@pytest.mark.parametrize(
    ("filename", "text", "expected"),
    [
        ("a.py", FORMATTED, "text first width items second é"),
        (
            "a.tsx",
            SCRIPT,
            "half total count pattern Box T Base #size view items ul data id rest items map item Row Cell key item id "
            "deep ul same T value T promise catch value $other",
        ),
        ("a.ts", "const a = <B>c; d", "a B c d"),
        ("a.tsx", "type F = <T>(x: T) => T; after", "type F T T after"),
        ("a.py", "a = 'unclosed\nb = f'{c(d}'\ne: g", "a b c d e g"),
        ("a.js", "a = 'unclosed\nb = /unclosed\nc", "a b c"),
    ],
    ids=["python", "tsx", "cast", "generic type", "python mistakes", "javascript mistakes"],
)
def test_names_are_told_from_text(filename, text, expected):
    assert names(filename, text) == expected


@pytest.mark.parametrize(("filename", "text"), SAMPLES, ids=[name for name, _ in SAMPLES])
def test_cutting_the_file_at_a_name_leaves_the_input_unchanged(filename, text):
    language = language_of(filename)
    whole = tokenize(text, language)
    strings = list(whole.strings)
    for index in np.flatnonzero(whole.names):
        cut = cursor_after(text[: whole.offsets[index]], language).tokens
        expected, actual = whole.window(0, index + 1).nodes, cut.window(0, len(cut.types)).nodes
        assert [list(cut.strings)[name] for name in cut.names[:-1]] == [strings[name] for name in whole.names[:index]]
        actual["name"][-1] = expected["name"][-1]
        assert actual.tolist() == expected.tolist()


def test_no_string_or_comment_is_kept():
    tokens = tokenize("key = 'secret'  # password\nf'hidden {key}'", language_of("a.py"))
    assert not {"secret", "password", "hidden"} & set(" ".join(tokens.strings).replace("'", " ").split())


def test_parents_come_from_brackets_and_indentation():
    text = "def f(\n  a,\n):\n  g(b[c], d\n  e\nh"
    tokens = tokenize(text, language_of("a.py"))
    parents = {
        text[o]: tokens.offsets[p] for o, p, n in zip(tokens.offsets, tokens.parents, tokens.names, strict=True) if n
    }
    assert parents == {"f": 0, "a": 5, "g": 13, "b": 18, "c": 20, "d": 18, "e": 13, "h": 0}


def test_evaluation_draws_on_reads_inside_functions():
    text = "é = top\ndef f(a):\n    a.size = b = a.count(é, key=len)\n"
    reads = reads_in_functions(text, language_of("a.py"))
    assert [name for _, name in reads] == ["a", "a", "count", "é", "len"]
    assert all(text.startswith(name, offset) for offset, name in reads)


PIECES = st.sampled_from([*"'\"`{}()[]<>/\\#$:!.\n\t\0é ", "f'", '"""', "${", "</", "/*", "a", "1", "extends "])


@given(st.lists(PIECES, max_size=40).map("".join), st.sampled_from(["a.py", "a.ts", "a.jsx"]))
def test_any_text_is_read_the_same_when_cut_at_a_name(text, filename):
    language = language_of(filename)
    whole = tokenize(text, language)
    for index in np.flatnonzero(whole.names):
        assert cursor_after(text[: whole.offsets[index]], language).tokens.offsets == whole.offsets[: index + 1]
