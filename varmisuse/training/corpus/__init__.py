"""Training data: encoded shards of correct code, and real fixes from git history. Nothing here needs torch."""
