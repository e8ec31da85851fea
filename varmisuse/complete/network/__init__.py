"""The network that suggests names, and its inputs."""
