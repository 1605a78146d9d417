"""Getting the pending calls made: live, on an executor, or in batches."""
