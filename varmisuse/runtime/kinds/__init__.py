"""What `model.json` holds for each kind of model. These modules import msgspec, so import them late."""
