"""The pages. Each module holds the views of one screen and their `urlpatterns`."""
