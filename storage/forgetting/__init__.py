"""Finding what is to be forgotten, erasing it, and keeping it from coming back."""
