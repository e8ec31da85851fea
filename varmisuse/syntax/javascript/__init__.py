"""JavaScript and TypeScript: their table for the walker, their tokens, and what their grammars get wrong."""
