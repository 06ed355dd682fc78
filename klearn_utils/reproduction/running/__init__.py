"""Running the notebooks in batch: papermill, the manifest and the report."""
