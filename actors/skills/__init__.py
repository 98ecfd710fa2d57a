"""Skills: the built-in ones, and the loading and supervision of other people's."""
