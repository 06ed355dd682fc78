"""Ways to infer K. Each takes the counts of its training topics and returns a prior."""
