"""The small second network that tells real bugs from harmless suspects."""
