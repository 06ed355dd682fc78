"""Every method by name, and `fit` and `score` over a corpus."""
