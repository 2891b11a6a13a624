"""Files in and out: images, light curves, tables and catalogues."""
