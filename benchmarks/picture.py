"""Draw the README's picture from what the command prints. Run it at the top of the repository."""

import io
import os
import re
import subprocess
from pathlib import Path

from rich.console import CONSOLE_SVG_FORMAT, Console
from rich.text import Text

COMMAND = "varmisuse scan examples/scheduling.py"
LOCAL_FONTS = re.sub(r"@font-face \{\{.*?\}\}", "", CONSOLE_SVG_FORMAT, flags=re.DOTALL)

done = subprocess.run(
    COMMAND.split(), env=os.environ | {"FORCE_COLOR": "1"}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
)
console = Console(record=True, width=80, file=io.StringIO())
console.print(Text.from_ansi(f"$ {COMMAND}\n{done.stdout.rstrip()}"))
picture = console.export_svg(title="", code_format=LOCAL_FONTS, unique_id="finding")
Path("docs/images/finding.svg").write_text(re.sub(r"\s+\n", "\n", picture))
