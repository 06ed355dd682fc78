"""Table 4: extractive summarizers, and the metrics that judge them."""
