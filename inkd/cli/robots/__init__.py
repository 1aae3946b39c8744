"""`inkd plot` and `inkd robot`."""
