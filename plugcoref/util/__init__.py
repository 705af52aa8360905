"""Plumbing that knows nothing of coreference."""
