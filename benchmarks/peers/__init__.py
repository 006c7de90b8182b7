"""The other tokenizers. These modules run in the peers' environment, without tokenserve."""
