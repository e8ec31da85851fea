"""Which names are in scope at a cursor, worked out from tokens alone.

A parser loses the function around a cursor when the code is unfinished. These readers err towards "in scope":
a declaration that they do not recognise makes its name look global.
"""
