"""Typed mirrors of tokenizer.json and tokenizer_config.json.

Older, newer and mistaken spellings are converted here, so the engine sees one form.
"""
