"""Train: a recipe and its settings, beside the runs so far."""
