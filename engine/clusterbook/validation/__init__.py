"""How good a partition is, and whether it would appear without any groups."""
