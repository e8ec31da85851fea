"""From paths to findings: discovery, configuration, the cache, the workers, filters and repairs."""
