"""The manual's set-up, in a real editor."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from helpers import FIXED_PYTHON, ROOT, write

SESSION = """
local function wait(condition) assert(vim.wait(100000, condition, 20), "waited in vain") end
local function count() return #vim.diagnostic.get(0) end
local seen = {}

vim.cmd.edit("a.py")
wait(function() return #vim.lsp.get_clients({ name = "varmisuse", bufnr = 0 }) == 1 end)
vim.cmd("5s/second_end/second_start/")  -- a slip, which is not saved
wait(function() return count() == 1 end)
local found = vim.diagnostic.get(0)[1]
seen.code = found.code
seen.name = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col + 3 })
local client = vim.lsp.get_clients({ name = "varmisuse" })[1]
local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
seen.completion = client:request_sync("textDocument/completion", position, 100000, 0).result.items[1].label

vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait(function() return count() == 0 end)
vim.cmd.write()
vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed, and .ci/run could not get it")
def test_neovim_shows_completes_and_repairs(project, tmp_path):
    (set_up,) = re.findall(r"```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text(), re.DOTALL)
    init = write(tmp_path / "init.lua", set_up)
    session = write(tmp_path / "session.lua", SESSION)
    write("varmisuse.toml", "")
    original = FIXED_PYTHON.replace("    end =", "    '😀é'; end =")
    write("a.py", original)

    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    command = ["nvim", "--headless", "-n", "-u", init, "-c", f"luafile {session}", "-c", "qa!"]
    environment = {**os.environ, **homes, "PATH": path}
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=400)

    assert Path("seen.json").exists(), done.stderr
    seen = json.loads(Path("seen.json").read_text())
    assert seen == {"code": "variable-misuse", "name": "second_start", "completion": "second_end"}
    assert Path("a.py").read_text(encoding="utf-8") == original
