"""Plumbing that knows nothing of summaries."""
