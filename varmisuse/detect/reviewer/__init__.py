"""The second, larger model. It rereads suspects, and at `full` it reads every name."""
