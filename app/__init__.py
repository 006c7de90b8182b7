"""tokenserve: exact Hugging Face tokenization over HTTP."""
