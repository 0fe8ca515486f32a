"""The sources of clusterbook.xlam, and what builds it."""
