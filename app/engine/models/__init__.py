"""The format's models, and the cache in front of them."""
