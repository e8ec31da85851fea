"""What the GitHub Action has to know before it scans. Each answer is printed in the form of a step's outputs."""

import hashlib
import json
import os
import sys
from pathlib import Path

from varmisuse.errors import VarmisuseError
from varmisuse.files import cache_folder
from varmisuse.project.config import Configuration, Settings
from varmisuse.project.discovery import Discovery
from varmisuse.runtime.folder import bundled


def needs_reviewer(depth: str, paths: list[str]) -> bool:
    """Return whether any file would be read beyond `quick`. Without a depth, the configuration decides."""
    if depth:
        return depth in ("review", "full")
    try:
        targets = Discovery(Configuration(Settings())).find(paths or ["."])
    except VarmisuseError:  # the scan will say what is wrong
        return False
    return any(target.settings.depth in ("review", "full") for target in targets)


def reviewer_cache() -> dict[str, str]:
    """Return the folders that a first run of the reviewer fills, and a key that changes when their content would."""
    from huggingface_hub.constants import HF_HUB_CACHE

    description = (bundled("reviewer") / "model.json").read_bytes()
    digest = hashlib.sha256(description)
    code = Path(__file__).parents[1] / "detect" / "reviewer"
    for path in sorted(code.rglob("*.py")):
        digest.update(path.read_bytes())
    base = json.loads(description)["base"]["name"]
    return {
        "key": digest.hexdigest()[:16],
        "prepared": str(cache_folder() / "reviewer"),
        "base": os.path.join(HF_HUB_CACHE, "models--" + base.replace("/", "--")),  # and none of the project's models
    }


def main(question: str) -> None:
    """Answer `needs` or `cache`. The Action's inputs are in the environment."""
    if question == "needs":
        paths = [line for line in os.environ["PATHS"].split("\n") if line]
        is_needed = needs_reviewer(os.environ["DEPTH"], paths)
        outputs = {"reviewer": json.dumps(is_needed)}
    else:
        outputs = reviewer_cache()
    for name, value in outputs.items():
        print(f"{name}={value}")


if __name__ == "__main__":
    main(sys.argv[1])
