"""The analysis matrix and its dissimilarities."""
