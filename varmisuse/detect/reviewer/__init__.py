"""The second, larger model. It rereads suspects, and at `full` it reads every name."""

import varmisuse.runtime  # noqa: F401  (it switches off onnxruntime's telemetry, which must come before its import)
