"""MLR-Bench's tasks, taken through the product's own stages and scored by a model."""
