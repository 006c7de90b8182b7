"""The compiled pipeline. It knows nothing of HTTP or files."""
