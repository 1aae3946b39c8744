"""How a stroke looks."""
