"""The torch modules that detectors and completion models share.

Shapes are named N nodes, O occurrences, S slots and P pairs, as in `detect.network.batch`. Equations are numbered as in
Chirkova, "On the Embeddings of Variables in Recurrent Neural Networks for Source Code".
"""
