"""The papers' method, and all that a reader with the paper needs. It imports only `_support`."""
