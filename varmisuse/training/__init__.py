"""From a corpus to a model folder, and measuring the result. Only the loop and the export need torch."""

import os

# By default torch's idle threads spin. Where other programs want the cores too, they starve the thread that has work,
# and a step takes ten times as long. This must be set before torch is imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
