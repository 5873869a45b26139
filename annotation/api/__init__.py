"""The REST API. Each endpoint calls the function that the pages call, behind the same check of the user's role."""
