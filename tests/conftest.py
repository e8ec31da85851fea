import io
import json
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from varmisuse.cli.main import run

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def project(tmp_path_factory, monkeypatch):
    """An empty working folder, with a cache and a git configuration of its own."""
    home, folder = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("project")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("VARMISUSE_CACHE_DIR", str(home / "cache"))
    monkeypatch.setenv("VARMISUSE_TRACEBACK", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    for name in ("FORCE_COLOR", "NO_COLOR", "PYTHONUNBUFFERED", "GIT_DIR", "GIT_INDEX_FILE"):
        monkeypatch.delenv(name, raising=False)
    (home / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    return folder


@pytest.fixture
def cli(capsysbinary, monkeypatch):
    """Run the command line in this process."""

    def call(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        code = run([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return Result(code, out.decode(errors="surrogateescape"), err.decode())

    return call


@pytest.fixture
def scan(cli):
    """Scan, and return the findings as JSON. No file may be left unchecked."""

    def call(*arguments, **options):
        result = cli("scan", "--output-format", "json", *arguments, **options)
        assert "0 files not analysed" in result.err
        return json.loads(result.out)

    return call
