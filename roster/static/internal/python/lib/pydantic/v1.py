"""pydantic 1 is not understood."""
