import os
import subprocess
import sys

import pytest
from helpers import paths, write

from varmisuse.errors import VarmisuseError
from varmisuse.findings.rules import RULES, SWAPPED_NAMES, VARIABLE_MISUSE, WRONG_TARGET
from varmisuse.project.config import Configuration, Settings


def test_the_nearest_file_with_our_table_wins_and_flags_override_it(scan):
    write("pyproject.toml", "[tool.varmisuse]\nmin-confidence = 1\n")
    write("quiet/pyproject.toml", "[tool.other]\n")
    write("template/pyproject.toml", "name = {{ name }}")
    write("loud/varmisuse.toml", "\ufeffversion = 1\nexclude = ['/old']\n")
    for name in "a quiet/a template/a loud/a loud/old/a".split():
        write(f"{name}.py")
    assert paths(scan()) == ["loud/a.py"]
    assert paths(scan("--min-confidence", "high", "--exclude", "template")) == [
        "a.py",
        "loud/a.py",
        "loud/old/a.py",
        "quiet/a.py",
    ]


def test_paths_are_relative_to_the_file(scan, cli):
    write("varmisuse.toml", "baseline = 'accepted.json'")
    write("src/a.py")
    assert cli("scan", "--update-baseline").code == 0
    os.chdir("src")
    assert scan() == []


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("min_confidence = 'low'", "min_confidence"),
        ("min-confidence = 'loud'", "min-confidence"),
        ("min-confidence = 1.5", "min-confidence"),
        ("min-confidence = true", "min-confidence"),
        ("min-confidence = nan", "min-confidence"),
        ("exclude = 'a'", "exclude"),
        ("exclude = [1]", "exclude"),
        ("model = 3", "model"),
        ("baseline = []", "baseline"),
        ('baseline = "a\\u0000"', "baseline"),
        ("version = 2", "version"),
        ("later-key = 1\nversion = 2", "upgrade varmisuse"),
        ("depth = 'deep'", "depth"),
        ("select = 'wrong-target'", "select"),
        ("ignore = ['F401']", "F401"),
        ("extend = ['a']", "extend"),
        ("extend-exclude = 'a'", "extend-exclude"),
        ("reviewer-base = 1", "reviewer-base"),
        ("per-file-ignores = ['a']", "per-file-ignores"),
        ("per-file-ignores = { 'a' = ['F401'] }", "per-file-ignores"),
        ("per-file-min-confidence = { 'a' = 'loud' }", "per-file-min-confidence"),
        ("= broken", "line 2"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(cli, line, key):
    write("pyproject.toml", f"[tool.varmisuse]\n{line}\n")
    code, _, err = cli("scan")
    assert (code, err.count("\n")) == (2, 1)
    assert "pyproject.toml" in err
    assert key in err


def settings_of(name, **overrides):
    return Configuration(Settings(**overrides)).for_file(os.path.abspath(name))


def test_toml_1_1_is_read():
    write("pyproject.toml", "[tool]\nvarmisuse = {\n  depth = 'review',  # a comment\n}\n")
    assert settings_of("a.py").depth == "review"


def test_a_version_1_file_means_what_it_meant(project):
    write("varmisuse.toml", "version = 1\nmin-confidence = '0.7'\nexclude = ['a']\nmodel = ['m', 'n']\nbaseline = 'b'")
    expected = Settings(0.7, (str(project), ("a",)), (project / "m", project / "n"), project / "b")
    assert settings_of("a.py") == expected
    assert expected.rules == set(RULES)


def test_extend_carries_the_roots_baseline(scan, cli):
    write("pyproject.toml", "[tool.varmisuse]\nbaseline = 'accepted.json'")
    write("app/a.py")
    assert cli("scan", "--update-baseline").code == 0
    write("app/varmisuse.toml", "extend-exclude = ['old']")
    assert paths(scan()) == ["app/a.py"]
    write("app/varmisuse.toml", "extend = '../pyproject.toml'\nextend-exclude = ['old']")
    assert scan() == []


def test_in_a_chain_each_path_starts_from_the_file_that_states_it(project):
    write("shared/base.toml", "model = 'model'\ndepth = 'full'\nmin-confidence = 'low'")
    write("varmisuse.toml", "extend = 'shared/base.toml'\nreviewer-base = 'base'\ndepth = 'review'")
    write("app/pyproject.toml", "[tool.varmisuse]\nextend = '../varmisuse.toml'\nmin-confidence = 'medium'")
    configuration = Configuration(Settings())
    assert configuration.for_file(str(project / "app/a.py")) == Settings(
        "medium", models=(project / "shared/model",), depth="review", reviewer_base=project / "base"
    )
    names = ("shared/base.toml", "varmisuse.toml", "app/pyproject.toml")
    assert configuration.files == {project / name for name in names}


@pytest.mark.parametrize(
    ("extended", "complaint"),
    [
        ("varmisuse.toml", "cycle"),
        ("link.toml", "cycle"),
        ("other/back.toml", "cycle"),
        ("missing.toml", "no such file"),
        ("other", "no such file"),
        ("other/pyproject.toml", r"no \[tool.varmisuse\]"),
        ("other/wrong.toml", "wrong.toml: `depth`"),
    ],
)
def test_a_fault_in_a_chain_is_an_error(extended, complaint):
    write("varmisuse.toml", f"extend = '{extended}'")
    os.symlink("varmisuse.toml", "link.toml")
    write("other/back.toml", "extend = '../varmisuse.toml'")
    write("other/pyproject.toml", "[project]")
    write("other/wrong.toml", "depth = 2")
    with pytest.raises(VarmisuseError, match=complaint):
        settings_of("a.py")


@pytest.mark.parametrize(
    ("nearer", "overrides", "rules"),
    [
        ("", {}, {VARIABLE_MISUSE, WRONG_TARGET}),
        ("ignore = ['wrong-target']", {}, {VARIABLE_MISUSE}),
        ("ignore = ['wrong-target']\nselect = ['ALL']", {}, RULES.keys() - {WRONG_TARGET}),
        ("select = []", {}, set()),
        ("", {"ignore": (WRONG_TARGET,)}, {VARIABLE_MISUSE}),
        ("", {"select": (SWAPPED_NAMES,)}, {SWAPPED_NAMES}),
    ],
)
def test_ignore_adds_and_select_starts_afresh(nearer, overrides, rules):
    write("base.toml", "select = ['variable-misuse', 'wrong-target', 'swapped-names']\nignore = ['swapped-names']")
    write("varmisuse.toml", f"extend = 'base.toml'\n{nearer}")
    assert settings_of("a.py", **overrides).rules == rules


PER_FILE = """
min-confidence = "medium"
[per-file-min-confidence]
"core/" = "low"
"*_test.py" = 0.9
[per-file-ignores]
"tests/**" = ["swapped-names"]
"*_test.py" = ["wrong-target"]
"!*.py" = ["ALL"]
"""


@pytest.mark.parametrize(
    ("name", "level", "ignored"),
    [
        ("a.py", "medium", set()),
        ("core/deep/a.py", "low", set()),
        ("core/a_test.py", 0.9, {WRONG_TARGET}),
        ("tests/a_test.py", 0.9, {WRONG_TARGET, SWAPPED_NAMES}),
        ("core/tests/a.py", "low", set()),
        ("a.js", "medium", set(RULES)),
    ],
)
def test_settings_by_path(name, level, ignored):
    write("varmisuse.toml", PER_FILE)
    write("core/varmisuse.toml", "extend = '../varmisuse.toml'")
    settings = settings_of(name)
    assert (settings.min_confidence, RULES.keys() - settings.rules) == (level, ignored)
    assert settings_of(name, min_confidence="high").min_confidence == "high"


def test_a_level_by_path_reaches_the_scan(scan):
    write("varmisuse.toml", "per-file-min-confidence = { 'legacy' = 1 }")
    write("a.py")
    write("legacy/a.py")
    assert paths(scan()) == ["a.py"]


def test_a_pattern_does_not_match_the_folders_above_the_project():
    write("tests/shared/base.toml", "per-file-ignores = { 'tests' = ['ALL'], '*_old.py' = ['ALL'] }")
    write("tests/app/varmisuse.toml", "extend = '../shared/base.toml'")
    assert settings_of("tests/app/a.py").rules == set(RULES)
    assert settings_of("tests/app/a_old.py").rules == set()


def test_no_parser_or_validator_is_imported_without_a_table():
    write("pyproject.toml", "[project]\nname = 'other'")
    code = (
        "import os, sys; from varmisuse.project.config import *;"
        "Configuration(Settings()).for_file(os.path.abspath('a.py'));"
        "print(sys.modules.keys() & {'msgspec', 'tomli', 'pathspec'})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
