"""The two runs around a gene: what enters them, and which neighbours carry them."""
