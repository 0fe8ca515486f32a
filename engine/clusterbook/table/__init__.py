"""The typed table that every door hands to the engine."""

from clusterbook.table.model import Column, Kind, Table

__all__ = ["Column", "Kind", "Table"]
