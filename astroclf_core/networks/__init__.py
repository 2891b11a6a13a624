"""torch modules and the one training loop: arrays in, arrays out."""
