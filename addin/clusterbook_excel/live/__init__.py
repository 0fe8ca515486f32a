"""Inside a running Excel, through xlwings: the ribbon's buttons, the formulas and the open workbook."""
