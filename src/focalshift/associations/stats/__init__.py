"""The tests and estimates, on plain arrays. They know nothing of genes or tables."""
