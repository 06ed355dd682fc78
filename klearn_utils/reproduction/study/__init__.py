"""What several notebooks share: suites, saved artifacts, the cache, and the authors' steps."""
