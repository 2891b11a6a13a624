"""Ways of training a classifier, behind one protocol."""
