"""Closed files by the folderful, for the command line and the ribbon. Importing this package loads nothing numeric."""
