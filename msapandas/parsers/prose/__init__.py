"""The engine that finds the value that a reply in prose commits to."""
