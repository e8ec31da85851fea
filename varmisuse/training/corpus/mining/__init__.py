"""Finding real fixes in git history: small commits, then lines that changed by a name, then the parser's word."""
