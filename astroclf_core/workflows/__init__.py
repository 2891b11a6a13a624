"""The steps of the loop. The window, the command line and notebooks all call these."""
