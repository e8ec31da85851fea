"""From a syntax tree to units: the walk, lexical scopes, and the cut into functions."""
