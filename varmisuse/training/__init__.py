"""From a corpus to a model folder, and measuring the result. Only the loop and the export need torch."""
