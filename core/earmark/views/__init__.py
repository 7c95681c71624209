"""What users see: terminal tables and the HTML report."""
