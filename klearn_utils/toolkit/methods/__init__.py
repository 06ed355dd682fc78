"""Every method by name, and `fit`, `score` and `summarize`."""
