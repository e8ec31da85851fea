import os

import pytest
from helpers import paths, write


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
        ("version = 2", "version"),
        ("= broken", "line 2"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(cli, line, key):
    write("pyproject.toml", f"[tool.varmisuse]\n{line}\n")
    code, _, err = cli("scan")
    assert (code, err.count("\n")) == (2, 1)
    assert "pyproject.toml" in err
    assert key in err
