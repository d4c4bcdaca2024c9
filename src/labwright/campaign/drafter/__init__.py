"""Making a study from an outline, a paper with its code, or an imported task."""
