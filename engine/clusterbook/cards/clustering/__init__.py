"""The sections of the cards of `cluster` and `choose_k`."""
