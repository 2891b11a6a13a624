"""The project's databases. All SQL is here."""
