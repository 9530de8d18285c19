"""How each animal learned its task."""
