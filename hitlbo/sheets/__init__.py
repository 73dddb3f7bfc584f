"""Typed text and spreadsheets in, work sheets out."""
