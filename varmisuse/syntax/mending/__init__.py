"""Getting a true syntax tree for valid code that a grammar rejects, misreads or is slow on. See docs/parsing.md."""
