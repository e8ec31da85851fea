"""What only the training of a detector needs."""
