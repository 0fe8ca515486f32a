"""The one path under the ribbon and the batch: cells and settings in, columns and sheets to add out."""
