"""Users' tables and saved models, in and out."""
