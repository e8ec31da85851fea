"""From units to scores, without torch: a network's input, the model folder, and the ranker."""
