"""The driver behind scripts/bench. It needs nothing but Python's own library."""
