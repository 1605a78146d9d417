"""The gauge R&R: variance components, the verdict, and plans."""
