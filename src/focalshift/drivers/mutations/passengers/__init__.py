"""What mutations look like without selection: their rate, its spread between genes, and false sites."""
