"""Code that stands inside a file of another kind."""
