"""The format's decoders: from ids back to text."""
