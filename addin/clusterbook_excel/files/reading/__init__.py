"""Reads closed files of each format as workbooks of cells."""
