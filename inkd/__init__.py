"""Neater handwriting in the writer's own hand."""
