"""Each step's logic, free of Prefect and MLflow."""
