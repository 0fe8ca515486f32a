"""The analyses: prepare, fit, validate, return a result."""
