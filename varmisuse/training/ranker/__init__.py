"""Training the ranker on real fixes."""
