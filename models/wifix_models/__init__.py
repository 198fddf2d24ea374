"""Positioning: arrays in, arrays out, with no network and no clock."""
