"""What every model needs in order to run without torch: its folder, a session, a vocabulary and lanes."""

import os

# onnxruntime's official builds report usage to Microsoft, unless this is set before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
