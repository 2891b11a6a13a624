"""Review: the grid, and the object under the cursor."""
