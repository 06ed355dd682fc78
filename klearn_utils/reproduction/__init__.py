"""What the notebooks need beyond the method itself: suites, analyses, plots, and the batch runner."""
