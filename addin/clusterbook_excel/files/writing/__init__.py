"""Grafts results into a package, touching as little of it as can be."""
