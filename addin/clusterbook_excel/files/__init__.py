"""Closed workbooks: read them, and graft results in."""
