"""`varmisuse rule`, and that each rule's example is what the scan really reports."""

from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
from helpers import write

from varmisuse.detect.reviewer.base import locate_base
from varmisuse.detect.reviewer.folder import bundled_folder, read_description
from varmisuse.errors import VarmisuseError
from varmisuse.findings.rules import RULES, VARIABLE_MISUSE


def test_without_a_name_the_rules_are_listed(cli):
    code, out, _ = cli("rule")
    assert code == 0
    assert [line.split()[0] for line in out.splitlines()] == list(RULES)


def test_an_unknown_name_is_an_error_that_names_the_rules(cli):
    code, out, err = cli("rule", "misuse")
    assert (code, out) == (2, "")
    assert all(name in err for name in RULES)


@pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))
def test_a_rule_is_explained_with_its_depth_and_both_examples(cli, rule):
    code, out, _ = cli("rule", rule.name)
    assert code == 0
    assert "--depth full" in " ".join(out.split())
    for example in (rule.wrong, rule.right):
        assert "\n".join(f"    {line}".rstrip() for line in example.splitlines()) in out


@pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))
def test_the_help_link_leads_to_the_rule_s_section(rule):
    address = urlsplit(rule.help_uri)
    assert address.scheme == "file"
    with urlopen(rule.help_uri) as page:
        assert f"## {address.fragment}" in page.read().decode().splitlines()


@pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))
def test_the_wrong_example_is_reported_and_repaired_to_the_right_one(cli, scan, rule):
    options = []
    if rule.name != VARIABLE_MISUSE:
        try:
            locate_base(read_description(bundled_folder()).base, None, print)
        except VarmisuseError as error:
            pytest.skip(str(error))
        options = ["--depth", "full"]
    path = write("example.py", rule.wrong)
    (finding,) = scan(path, *options)
    assert finding["rule"] == rule.name
    assert finding["reasons"]
    cli("scan", "--fix", "--yes", path, *options)
    assert path.read_text() == rule.right
    assert scan(path, *options) == []
