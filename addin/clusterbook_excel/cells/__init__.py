"""From a grid of cells to a table: one reader for the ribbon, the formulas and files."""
