"""What is already held, what is pending, and whether the study has changed."""
