"""The jobs that people tokenize for, built on the tokenizer's public methods."""
