"""From bytes to units: parsing, scopes, and the encoded form that every network reads."""
