"""What only the training of a completion model needs."""
