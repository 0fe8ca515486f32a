"""A result as headings, sentences, tables and chart descriptions."""
