"""At most one module a notebook, named for it, with what would crowd its page."""
