"""Saving in the user's accounts what they have saved here."""
