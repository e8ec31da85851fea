"""The torch modules. Shapes are named N nodes, O occurrences, S slots and P pairs, as in `inference.batch`."""
