"""What users look at: text, pictures and reports."""
