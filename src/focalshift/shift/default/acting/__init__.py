"""What more is learned of an event that acts on expression."""
