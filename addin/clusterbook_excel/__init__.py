"""Everything that knows what a cell is."""
