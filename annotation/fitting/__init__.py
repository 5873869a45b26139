"""What the worker does to keep labels and pairs current. These modules load the numeric libraries."""
