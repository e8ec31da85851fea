"""From units to scores, without torch: a network's input, the model folder, and the ranker."""

import os

# onnxruntime's official builds report usage to Microsoft, unless this is set before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
