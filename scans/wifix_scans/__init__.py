"""The records that every part shares, their wire form, and the file readers."""
