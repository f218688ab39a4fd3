"""The designs that come with the project. Each is found through its manifest's `code`."""
