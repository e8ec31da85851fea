"""The bundled network that finds bugs: its inputs and its scores."""
