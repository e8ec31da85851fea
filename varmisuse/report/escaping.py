"""Keeping users' text from acting on a terminal or a CI log."""

import json
import re

# Controls, line separators, direction overrides, undecodable bytes, and the `##[command]` of GitHub and Azure.
_ACTIVE = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]|#(?=#(?:vso)?\\[)#")


def inert(text: str) -> str:
    """Return one line in which nothing is a control, written out as Python would."""
    text = _ACTIVE.sub(lambda match: r"#\x23" if match[0] == "##" else ascii(match[0])[1:-1], text)
    return f"./{text}" if text.lstrip().startswith("::") else text  # a workflow command, if it starts a line


def inert_json(value: object) -> str:
    """Return indented JSON in ASCII, with a final line end."""
    return json.dumps(value, indent=2).replace("##", r"#\u0023") + "\n"
