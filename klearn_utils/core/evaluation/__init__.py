"""Table 1's evaluation: agreement with people on held-out topics."""
