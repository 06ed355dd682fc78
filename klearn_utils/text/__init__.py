"""Text as units, counts, sentences and vectors."""
