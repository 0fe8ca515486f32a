"""Charts from plain arrays. Clusters are numbered from 1, and 0 is noise."""
