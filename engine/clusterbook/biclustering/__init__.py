"""Biclustering methods, one a file; `methods` lists them."""
