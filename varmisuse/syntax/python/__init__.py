"""Python: its table for the walker, its tokens, and what its grammar gets wrong."""
