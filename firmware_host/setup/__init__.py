"""Takes a new Pi to its first game, and checks one that does not play. Nothing here prints.

`draft` makes and installs a table, `finder` finds its wires, and `system` and `doctor` test it.
"""
