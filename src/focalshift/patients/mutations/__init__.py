"""The probability that a single mutation is a driver."""
