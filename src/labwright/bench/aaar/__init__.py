"""AAAR-1.0: four tasks of a referee, put to the skills that Labwright itself uses."""
