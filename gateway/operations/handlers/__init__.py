"""What each operation does. Unlike the table, these import the actors."""
