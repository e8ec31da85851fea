"""`varmisuse rule`."""

import click

from varmisuse.findings.rules import RULES

_WIDTH = 88  # columns


@click.command()
@click.argument("name", type=click.Choice(list(RULES)), required=False, metavar="[NAME]")
def rule(name: str | None) -> None:
    """Explain the rule NAME with an example, or list the rules."""
    if name is None:
        width = max(map(len, RULES))
        for listed in RULES.values():
            print(f"{listed.name:<{width}}  {listed.summary}")
        return
    print(f"{name}: {RULES[name].summary}")
    for paragraph in RULES[name].help.split("\n\n"):
        is_code = paragraph.startswith(" ")
        print()
        print(paragraph if is_code else click.wrap_text(paragraph, _WIDTH))
