"""The algorithms that build a tree, and what can be read from one."""
