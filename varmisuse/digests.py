"""Short names for content."""

import hashlib


def digest_of(data: bytes) -> str:
    """Return a name that other content will not have."""
    return hashlib.sha256(data).hexdigest()[:32]
