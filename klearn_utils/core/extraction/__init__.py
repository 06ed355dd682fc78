"""Table 4's summarizers."""
