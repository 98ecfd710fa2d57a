"""What is kept in the home folder: records, settings, secrets and the database."""
