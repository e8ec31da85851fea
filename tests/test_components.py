import pytest
from helpers import JAVASCRIPT, write
from hypothesis import given
from hypothesis import strategies as st

from varmisuse import scan_text
from varmisuse.syntax.embedded.kinds import SOURCE_SUFFIXES
from varmisuse.syntax.embedded.opening import open_document
from varmisuse.syntax.languages import LANGUAGES

FIXED = JAVASCRIPT.replace("scaledHeight = Math.round(width", "scaledHeight = Math.round(height")
TYPED = JAVASCRIPT.replace("image, scale", "image: Picture, scale: number")
DECOY = f"<script>\n{JAVASCRIPT}</script>"


def check(name, text):
    """Return the line and column of each finding, and the problems as one string."""
    report = scan_text(text, name)
    places = [(finding.line, finding.column) for finding in report.findings]
    return places, "".join(problem.reason for problem in report.problems)


def last_bug(text):
    before = text[: text.rindex("width * scale")].split("\n")
    return len(before), len(before[-1]) + 1


def test_discovery_knows_every_languages_suffixes():
    assert set(SOURCE_SUFFIXES) == {suffix for language in LANGUAGES for suffix in language.suffixes}


@pytest.mark.parametrize("name", ["a.vue", "a.svelte"])
@pytest.mark.parametrize(
    "text",
    [
        f"<script>\n{JAVASCRIPT}</script>",
        f"<script setup lang='ts'>\n{TYPED}const a = <Size>b\n</script >",
        f"<script lang=tsx>\n{TYPED}const a = <p>it's</p>\n</script>",
        f'<script type="text/typescript">\n{TYPED}</script>',
        f'<script\n  lang="ts"\n  generic="T extends A<B>, U extends {{ a: \'}}\' }}"\n>\n{TYPED}</script>',
        f'<script context="module">export let a = b // note</script><script lang="ts">{TYPED}</script>',
        f'<script src="./a.js" />\n<script src="./b.js"></script>\n<script>{JAVASCRIPT}</script>',
        f'<script type="application/ld+json">{{"a": 1, "b": 2}}</script>\n<script>{JAVASCRIPT}</script>',
        f"<!-- {DECOY} -->\n<script>{JAVASCRIPT}</script>",
        f"<style>a::after {{ content: '<script>' }}</style>\n<script>{JAVASCRIPT}</script>",
        f"<script>const a = '<!-- <script>'\n{JAVASCRIPT}</script>",
    ],
    ids=lambda text: text[:30],
)
def test_script_blocks_are_checked(name, text):
    assert check(name, text) == ([last_bug(text)], "")


@pytest.mark.parametrize(
    ("name", "markup"),
    [
        ("a.vue", f"<template><template v-if='a > b'><br></template>{DECOY}</template>"),
        ("a.vue", "<template><p :a=\"'<script>'\">{{ a < b ? '</template><script>' : c }} it's</p></template>"),
        ("a.vue", '<template lang="pug">\np <script> a b\n</template>'),
        ("a.vue", f"<docs>\nIt's used so:\n{DECOY}\n</docs>"),
        ("a.vue", '<template>\n<div :a="b\n</template>'),
        ("a.vue", "<template>\n<template v-if='a'>{{ b\n</template>"),
        ("a.svelte", f"<svelte:head>{DECOY}</svelte:head>"),
        ("a.svelte", "{@html `<script>${a} b c</script>`}"),
        ("a.svelte", f"{{#if a < b}}{DECOY}{{:else}}<input>{{/if}}"),
        ("a.svelte", '<p on:click={() => a > b} class="a {b ? "}" : \'<script>\'}" {...c}>it\'s</p>'),
        ("a.svelte", "<Script src={a}>b c</Script>"),
        ("a.svelte", "<div>{#if a}{b"),
    ],
    ids=lambda text: text[:30],
)
def test_markup_is_not_taken_for_a_script_and_hides_none(name, markup):
    text = f"{markup}\n<script>\n{JAVASCRIPT}</script>\n"
    assert check(name, text) == ([last_bug(text)], "")


def test_both_blocks_are_checked_and_a_broken_one_spares_the_other():
    both = f"<script>\n{JAVASCRIPT}</script>\n<script setup>\n{JAVASCRIPT.replace('fit', 'fill')}</script>"
    assert check("a.vue", both) == ([(6, 35), (15, 35)], "")
    places, problem = check("a.vue", both.replace("}\n</script>", "}\nfunction unfinished() { `é\n</script>", 1))
    assert places == [(6, 35), (16, 35)]
    assert problem.startswith("cannot parse line 9, ")
    assert "`unfinished`" in problem


def test_components_with_nothing_to_check():
    assert open_document("a.vue", b'<script lang="coffee">a = -> b</script>') is None
    assert check("a.vue", "<template><p>Hello</p></template>") == ([], "")
    assert check("a.svelte", "") == ([], "")


@pytest.mark.parametrize("name", ["a.vue", "a.svelte"])
@pytest.mark.parametrize("is_one_line", [False, True])
def test_repairs_land_in_place(cli, name, is_one_line):
    def saved(code):
        code = code.replace("\n", " ") if is_one_line else code
        return f"<!-- é😀 --><script>{code}</script>\n<p>é</p>\n".replace("\n", "\r\n").encode("utf-8-sig")

    path = write(name, saved(JAVASCRIPT))
    cli("scan", "--fix", "--yes", name)
    assert path.read_bytes() == saved(FIXED)


def test_utf16_columns_count_the_markup():
    document = open_document("a.vue", "<!--😀--><script>a</script>".encode())
    assert document.stored_place(1, document.text.index("a") + 1, document.text) == (1, 17, 18)


@pytest.mark.parametrize(
    ("name", "markup", "used"),
    [
        ("a.vue", '<template><p class="no" :a="one.no" @b="two(\'no\')">no {{ `${three}` }}</p></template>', 3),
        ("a.vue", '<template><p ref="one" :two :[three]="1" /></template><style>a { no: v-bind(four) }</style>', 4),
        ("a.vue", '<template lang="pug">p(:a="one") {{ two }}</template>', 2),
        ("a.svelte", '<p class="no {one}" {two} bind:three use:four={$five} bind:no={a.no}>no</p>', 5),
        ("a.svelte", "{#each one as a}<two.No />{/each}<script>a = $three</script><style>a { no: 1 }</style>", 3),
    ],
)
def test_the_names_that_markup_uses(name, markup, used):
    names = open_document(name, markup.encode()).parse().used_outside
    assert set(["one", "two", "three", "four", "five"][:used]) <= names
    assert "no" not in names


def test_a_variable_that_only_the_template_uses_does_not_look_unread():
    script = "<script setup>\nconst width = f()\nconst height = g()\nconst area = width * width\n</script>"
    parsed = open_document("a.vue", f"{script}<template>{{{{ height }}}}</template>".encode()).parse()
    (unit,) = parsed.units
    elsewhere = {parsed.strings[name]: count for name, count in unit.variables[["name", "elsewhere"]].tolist()}
    assert elsewhere == {"width": 0, "height": 1, "area": 0}


PIECES = [
    "<script>",
    "</script>",
    "<template>",
    "</template>",
    "<p ",
    "<!--",
    "-->",
    "{#if",
    "{/if}",
    *"{}<>/='\"`\né ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.sampled_from(["a.vue", "a.svelte"]))
def test_any_markup_keeps_its_positions(text, name):
    document = open_document(name, text.encode())
    assert [len(line) for line in document.text.split("\n")] == [len(line) for line in text.split("\n")]
    assert all(document.text[start:end] == text[start:end] for start, end, _ in document.parts)
    parsed = document.parse()
    assert bool(document.problem(parsed)) == (parsed.error is not None)
